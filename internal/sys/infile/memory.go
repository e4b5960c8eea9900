package infile

import (
	"fmt"
	"math"

	"golang.org/x/sys/unix"
)

const smallAllocation = 64 << 20

// Allocate makes room for what a file claims to hold, or returns the error of CheckMemory.
func Allocate(count, size int) ([]byte, error) {
	if err := CheckMemory(count, size); err != nil {
		return nil, err
	}
	return make([]byte, count*size), nil
}

// CheckMemory asks the system for count×size bytes and hands them back
// untouched, because Go cannot recover from an allocation that is refused.
func CheckMemory(count, size int) error {
	if size == 0 || count <= smallAllocation/size {
		return nil
	}
	if count <= math.MaxInt/size {
		trial, err := unix.Mmap(-1, 0, count*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
		if err == nil {
			return unix.Munmap(trial)
		}
	}
	return fmt.Errorf("reading it needs %.1f GiB of memory, which the system refuses",
		float64(count)*float64(size)/(1<<30))
}
