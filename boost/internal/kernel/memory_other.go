//go:build !linux

package kernel

func mapMemory(bytes int) []byte { return make([]byte, bytes) }

// PreferHugePages does nothing on this system.
func PreferHugePages([]byte) {}

func unmapMemory([]byte)          {}
func discardMemory(memory []byte) { clear(memory) }
