package kernel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapMemory returns zeroed memory, or nil, and the mapping that holds it. Memory of at least a huge page
// starts on one. Its end stays in small pages, so that nothing is rounded up.
func mapMemory(bytes int) (memory, mapping []byte) {
	const hugePage = 2 << 20
	margin := min(bytes/hugePage, 1) * hugePage
	mapping, err := unix.Mmap(-1, 0, bytes+margin, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, nil
	}
	if margin == 0 {
		return mapping, mapping
	}
	memory = mapping[-uintptr(unsafe.Pointer(&mapping[0]))%hugePage:][:bytes]
	PreferHugePages(memory)
	return memory, mapping
}

// PreferHugePages makes untouched, page-aligned memory cheaper to touch first and to jump around in.
func PreferHugePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only a hint
}

func unmapMemory(memory []byte) { _ = unix.Munmap(memory) }

// discardMemory zeroes memory, and returns its pages to the system if it can.
func discardMemory(memory []byte) {
	if unix.Madvise(memory, unix.MADV_DONTNEED) != nil {
		clear(memory)
	}
}
