//go:build unix

package host

import (
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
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

// ThreadTime is the processor time of the calling thread so far, or 0 if that is unknown.
func ThreadTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &used) // It stays zero without such a clock.
	return time.Duration(used.Nano())
}

func usage() (used syscall.Rusage) {
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only for bad arguments
	return used
}
