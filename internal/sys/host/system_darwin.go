package host

import "golang.org/x/sys/unix"

func affinity() []int { return nil }

// systemMemory leaves a quarter to the system, for want of a figure for what is available.
func systemMemory() int64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unlimited
	}
	return int64(total / 4 * 3)
}
