package simd

import (
	"slices"
	"sync"
)

// Draws is the number of rows that SortLanes sorts.
const Draws = 512

// network is Batcher's odd-even merge sort, as pairs of row offsets in units of 8 bytes.
var network = sync.OnceValue(func() (pairs [][2]uint16) {
	for run := 1; run < Draws; run *= 2 {
		for gap := run; gap >= 1; gap /= 2 {
			for start := gap % run; start+gap < Draws; start += 2 * gap {
				for i := start; i < start+gap && i+gap < Draws; i++ {
					if i/(2*run) == (i+gap)/(2*run) {
						pairs = append(pairs, [2]uint16{uint16(8 * i), uint16(8 * (i + gap))})
					}
				}
			}
		}
	}
	return pairs
})

// SortLanes sorts each lane in ascending order.
func (isa ISA) SortLanes(rows *[Draws][Lanes]float32) {
	if isa.asm != nil {
		pairs := network()
		isa.asm.exchange(&rows[0], &pairs[0], len(pairs))
		return
	}
	for lane := range Lanes {
		var column [Draws]float32
		for i := range rows {
			column[i] = rows[i][lane]
		}
		slices.Sort(column[:])
		for i := range rows {
			rows[i][lane] = column[i]
		}
	}
}
