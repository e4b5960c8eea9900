package host

import (
	"os"

	"golang.org/x/sys/unix"
)

func affinity() []int {
	var mask unix.CPUSet
	if unix.SchedGetaffinity(os.Getpid(), &mask) != nil {
		return nil
	}
	var cpus []int
	for cpu, count := 0, mask.Count(); len(cpus) < count; cpu++ {
		if mask.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// systemMemory matters only where /proc is not mounted.
func systemMemory() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return unlimited
	}
	return int64(info.Totalram) * int64(info.Unit)
}
