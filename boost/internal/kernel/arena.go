package kernel

import (
	"os"
	"runtime"
)

// slabBytes is the most that an arena asks of the system at a time.
const slabBytes = 64 << 20

func wholePages(bytes int) int {
	page := os.Getpagesize()
	return (bytes + page - 1) / page * page
}

// arena hands out zeroed slots. They lie outside the garbage-collected heap,
// which would otherwise be allowed to grow to twice their size.
type arena struct {
	slotBytes int
	mapped    int // slots
	free      [][]byte
}

// alloc returns nil if the system has no memory, of which it asks at most so many more slots. The slabs grow with
// the arena, so a small one stays small. A slot is valid while the arena is reachable.
func (a *arena) alloc(most int) []byte {
	if len(a.free) == 0 {
		slots := max(1, min(most, a.mapped, slabBytes/a.slotBytes))
		slab, mapping := mapMemory(slots * a.slotBytes)
		if slab == nil {
			return nil
		}
		runtime.AddCleanup(a, unmapMemory, mapping)
		a.mapped += slots
		for slot := slots - 1; slot >= 0; slot-- {
			a.free = append(a.free, slab[slot*a.slotBytes:][:a.slotBytes:a.slotBytes])
		}
	}
	slot := a.free[len(a.free)-1]
	a.free = a.free[:len(a.free)-1]
	return slot
}

func (a *arena) release(slot []byte) {
	discardMemory(slot)
	a.free = append(a.free, slot)
}
