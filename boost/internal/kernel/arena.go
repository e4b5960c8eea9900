package kernel

import (
	"os"
	"runtime"
)

// slabBytes is how much an arena asks of the system at a time.
const slabBytes = 64 << 20

func wholePages(bytes int) int {
	page := os.Getpagesize()
	return (bytes + page - 1) / page * page
}

// arena hands out a limited number of zeroed slots. They lie outside the garbage-collected heap,
// which would otherwise be allowed to grow to twice their size.
type arena struct {
	slotBytes int
	unmapped  int // slots that may still be asked of the system
	free      [][]byte
}

func newArena(slotBytes, slots int) *arena { return &arena{slotBytes: slotBytes, unmapped: slots} }

// alloc returns nil when no slot is left. A slot is valid while the arena is reachable.
func (a *arena) alloc() []byte {
	if len(a.free) == 0 && a.unmapped > 0 {
		slots := min(a.unmapped, max(1, slabBytes/a.slotBytes))
		slab := mapMemory(slots * a.slotBytes)
		if slab == nil {
			a.unmapped = 0 // The system's limit is below the budget, so the other features stay unprepared.
			return nil
		}
		runtime.AddCleanup(a, unmapMemory, slab)
		a.unmapped -= slots
		for slot := slots - 1; slot >= 0; slot-- {
			a.free = append(a.free, slab[slot*a.slotBytes:][:a.slotBytes:a.slotBytes])
		}
	}
	if len(a.free) == 0 {
		return nil
	}
	slot := a.free[len(a.free)-1]
	a.free = a.free[:len(a.free)-1]
	return slot
}

func (a *arena) release(slot []byte) {
	discardMemory(slot)
	a.free = append(a.free, slot)
}
