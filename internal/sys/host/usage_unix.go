//go:build unix

package host

import (
	"os"
	"runtime"
	"syscall"
	"time"
)

// PeakResident is the most memory, in bytes, that this process has had resident.
func PeakResident() int64 {
	// On Linux getrusage also counts what the parent had resident before exec.
	if kibibytes, found := entry(read(os.DirFS("/"), "proc/self/status"), "VmHWM:"); found {
		return kibibytes << 10
	}
	peak := int64(usage().Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}

// CPUTime is the user and system time of all this process's threads so far.
func CPUTime() time.Duration {
	used := usage()
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func usage() (used syscall.Rusage) {
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only for bad arguments
	return used
}
