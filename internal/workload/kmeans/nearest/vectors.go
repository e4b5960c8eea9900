package nearest

import (
	"math"
	"math/bits"
)

const (
	// overread is the most values by which the vector code reads past a row.
	overread = 8
	// backoffBlocks is for how many blocks the 16-bit screen is skipped after it has ruled out too little.
	backoffBlocks = 32
	// measureCost is the number of 16-bit scores that take as long as one Distance.
	measureCost = 12
)

// lanes has a value for each row of a block.
type lanes = [BlockRows]float32

// routines are the assembly functions for a type of rows.
type routines[T Value] struct {
	pack        func(block *float32, rows *T, columns int, origin *float64)
	add         func(sums *float64, stride int, rows *T, labels *int32, n, columns int, origin *float64)
	measure     func(distances, centres *float64, stride int, rows *T, labels *int32, n, columns int, last *[8]uint64)
	lengths     func(lengths *lanes, block *float32, columns int, floor float32)
	score       func(scores *lanes, starts, block *float32, columns int, tiles *float32, centres int)
	quantise    func(units, lengths *lanes, block *float32, pairs int, steps float32)
	scoreShorts func(scores *lanes, starts, block *float32, pairs int, tiles *int16, centres int,
		rowUnits *lanes, centreUnits *float32)
	judge func(labels *[BlockRows]int32, limits, lengths, scores *lanes, centres int,
		slack *float32, guard, rate float32) uint32
}

// workspace is what the vector code needs on each thread.
type workspace[T Value] struct {
	routines[T]
	spare                  []T     // It holds a padded copy of a chunk's last rows.
	block                  []lanes // It is indexed by column.
	scores                 []lanes // They are indexed by centre.
	squares, units, limits lanes
	last                   [8]uint64 // It masks those of the last eight columns that are not padding.
	skipBlocks             int

	candidate int32
	distance  float64
}

func newWorkspace[T Value](centres *Table, isa ISA) *workspace[T] {
	w := &workspace[T]{
		routines: assembly[T](isa),
		spare:    make([]T, BlockRows*centres.columns+overread),
		block:    make([]lanes, centres.stride),
		scores:   make([]lanes, wholeTiles(centres.lines)),
	}
	for j := range 8 - (centres.stride - centres.columns) {
		w.last[j] = math.MaxUint64
	}
	return w
}

// padded returns the rows in a place where a whole block can be read.
func (w *workspace[T]) padded(rows []T) []T {
	if len(rows) >= len(w.spare) {
		return rows
	}
	copy(w.spare, rows)
	return w.spare
}

func (f *Finder[T]) assignScreened() []int32 {
	w, t := f.fast, f.table
	w.pack(&w.block[0][0], &f.rows[0], t.columns, &f.origin[0])
	w.lengths(&w.squares, &w.block[0][0], t.columns, lengthFloor)
	b, measured := f.score(), 0
	ambiguous := w.judge(&f.labels, &w.limits, &w.squares, &w.scores[0], t.lines, &b.slack[0], overflowGuard, b.rate)
	for ambiguous &= 1<<f.n - 1; ambiguous != 0; ambiguous &= ambiguous - 1 {
		candidates, finite := f.resolveExactly(bits.TrailingZeros32(ambiguous))
		if measured += candidates; !finite {
			return nil
		}
	}
	if w.skipBlocks > 0 {
		w.skipBlocks--
	} else if measureCost*measured > BlockRows*t.lines {
		w.skipBlocks = backoffBlocks
	}
	return f.labels[:f.n]
}

// score fills in the scores of the packed block, and returns the bounds that hold for them.
func (f *Finder[T]) score() *bounds {
	w, t := f.fast, f.table
	if s := &f.screen.shorts; s.tiles != nil && w.skipBlocks == 0 {
		block, pairs := &w.block[0][0], (t.columns+1)/2
		w.quantise(&w.units, &w.squares, block, pairs, shortSteps)
		w.scoreShorts(&w.scores[0], &s.starts[0], block, pairs, &s.tiles[0], t.lines, &w.units, &s.units[0])
		return &s.bounds
	}
	s := &f.screen.floats
	starts := &s.starts[0]
	for i, panel := range s.panels {
		first := i * panelColumns
		w.score(&w.scores[0], starts, &w.block[first][0], min(panelColumns, t.columns-first), &panel[0], t.lines)
		starts = nil
	}
	return &s.bounds
}

// resolveExactly measures a row's distance from the centres that its scores do not rule out.
func (f *Finder[T]) resolveExactly(i int) (candidates int, finite bool) {
	w, t, least := f.fast, f.table, math.Inf(1)
	scores, limit := w.scores[:t.lines], w.limits[i]
	for c := range scores {
		if scores[c][i] > limit {
			continue
		}
		w.candidate = int32(c)
		w.measure(&w.distance, &t.values[0], t.stride, &f.row(i)[0], &w.candidate, 1, t.columns, &w.last)
		if candidates++; w.distance < least {
			least, f.labels[i] = w.distance, w.candidate
		}
	}
	return candidates, least <= math.MaxFloat64
}
