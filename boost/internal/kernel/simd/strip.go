package simd

// StripWidth is the number of features in a strip. An example's row there is one Words, with slot s in bit s.
const StripWidth = 32

// StripCounter is Counters for a strip. It fills a vector by having a product in each lane: lane c counts the
// planes named by c's bits. So a row costs about a twelfth of a tile's, and the fold a sixteenth.
type StripCounter struct {
	counter counter
	carries [4]Vector
	saved   [Lookahead / 2]Vector
}

// absent has all ones in the lanes whose product lacks a plane.
var absent = func() (masks [Planes - 1][8]uint32) {
	for plane := range masks {
		for lane := range masks[plane] {
			masks[plane][lane] = uint32(lane>>plane&1) - 1
		}
	}
	return masks
}()

// SetMinusOne is as in Counters.
func (c *StripCounter) SetMinusOne(lowest int) { c.counter.setMinusOne(lowest) }

// Invert is as in Counters.
func (c *StripCounter) Invert(lowest int) { c.counter.invert(lowest) }

// CountStrip is Count for a strip.
func (isa ISA) CountStrip(c *StripCounter, level int, codes []Words, rows []uint32) {
	if isa.asm == nil {
		for ; len(rows) > 0; rows = rows[RowBlock:] {
			c.countBlock(level, codes, rows[:RowBlock])
		}
		return
	}
	_ = rows[:len(rows)+Lookahead]
	upper := max(Levels-level-6, 1)
	_ = c.counter[level+5+upper]
	for at := 0; at < len(rows); at += Lookahead {
		blocks := min(len(rows)-at, Lookahead) / RowBlock
		isa.asm.countStrip(&c.counter[level], &c.carries[0], upper, &codes[0], &rows[at], blocks, &absent, &c.saved[0])
	}
}

func (c *StripCounter) countBlock(level int, codes []Words, rows []uint32) {
	var in [Lanes / 2][RowBlock]uint64
	for i, row := range rows[:RowBlock] {
		planes := &codes[row/RowUnits]
		twice := func(plane int) uint64 { return uint64(planes[plane]) * (1<<32 + 1) }
		var products Vector
		products[0], products[1] = ^uint32(0), planes[0]
		w, x, y, z := words(&products)[0], twice(1), twice(2), twice(3)
		in[0][i], in[1][i], in[2][i], in[3][i] = w, w&x, w&y, w&x&y
		in[4][i], in[5][i], in[6][i], in[7][i] = w&z, w&x&z, w&y&z, w&x&y&z
	}
	for word := range in {
		c.counter.add(level, word, &in[word])
	}
}

// FoldStrip is Fold for a strip. It overwrites both counters.
func (isa ISA) FoldStrip(sums []Sums, class int, c *StripCounter, spare *Counters, keep, unit float32) {
	isa.Transpose(c.counter[:], 1)
	for p := range spare.products {
		for slot := range StripWidth {
			spare.products[p][slot/Lanes][slot%Lanes] = c.counter[slot][p+1]
		}
	}
	isa.blend(sums, class, spare, keep, unit)
}
