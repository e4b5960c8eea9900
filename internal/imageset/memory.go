package imageset

import (
	"fmt"
	"math"

	"golang.org/x/sys/unix"
)

const (
	bookkeepingPerExample = 64 // bytes for an id, a label and an index, roughly
	smallAllocation       = 64 << 20
)

func allocate(count, size int) ([]byte, error) {
	if err := checkMemory(count, size); err != nil {
		return nil, err
	}
	return make([]byte, count*size), nil
}

// checkMemory asks the system for count×size bytes and hands them back
// untouched, because Go cannot recover from an allocation that is refused.
func checkMemory(count, size int) error {
	if size == 0 || count <= smallAllocation/size {
		return nil
	}
	if count <= math.MaxInt/size {
		trial, err := unix.Mmap(-1, 0, count*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
		if err == nil {
			return unix.Munmap(trial)
		}
	}
	return fmt.Errorf("reading it needs %.1f GiB of memory, which the system refuses; use fewer images or a smaller --window",
		float64(count)*float64(size)/(1<<30))
}
