//go:build !linux

package kernel

func mapMemory(bytes int) (memory, mapping []byte) { return make([]byte, bytes), nil }

// PreferHugePages does nothing on this system.
func PreferHugePages([]byte) {}

func unmapMemory([]byte)          {}
func discardMemory(memory []byte) { clear(memory) }
