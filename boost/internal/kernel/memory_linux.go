package kernel

import "golang.org/x/sys/unix"

func mapMemory(bytes int) []byte {
	memory, err := unix.Mmap(-1, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil
	}
	PreferHugePages(memory)
	return memory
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
