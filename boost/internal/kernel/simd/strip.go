package simd

// StripWidth is the number of features in a strip. An example's row there is a word for each plane,
// with slot s in bit s.
const StripWidth = 32

// StripCounter is Counters for a strip. It fills a vector by having a product in each lane: lane c of a part counts
// the planes named by the bits of part*Lanes + c. So a row costs about a twelfth of a tile's, and the fold a sixteenth.
type StripCounter struct {
	parts   [MaxBins / Lanes]counter
	carries [4]Vector
	saved   [Lookahead / 2]Vector
	planes  Planes
}

// absent has all ones in the lanes whose product lacks one of the first three planes.
var absent = func() (masks [3][8]uint32) {
	for plane := range masks {
		for lane := range masks[plane] {
			masks[plane][lane] = uint32(lane>>plane&1) - 1
		}
	}
	return masks
}()

// SetMinusOne is as in Counters.
func (c *StripCounter) SetMinusOne(planes Planes, lowest int) {
	c.planes = planes
	for part := range planes.Parts() {
		c.parts[part].setMinusOne(lowest)
	}
}

// Invert is as in Counters.
func (c *StripCounter) Invert(lowest int) {
	for part := range c.planes.Parts() {
		c.parts[part].invert(lowest)
	}
}

// CountStrip is Count for a strip.
func (isa ISA) CountStrip(c *StripCounter, level int, codes, rows []uint32) {
	if isa.asm == nil {
		for ; len(rows) > 0; rows = rows[RowBlock:] {
			c.countBlock(level, codes, rows[:RowBlock])
		}
		return
	}
	_ = rows[:len(rows)+Lookahead]
	upper := max(Levels-level-6, 1)
	_ = c.parts[0][level+5+upper]
	for at := 0; at < len(rows); at += Lookahead {
		blocks := min(len(rows)-at, Lookahead) / RowBlock
		for part, count := range isa.asm.countStrip[:c.planes.Parts()] {
			count(&c.parts[part][level], &c.carries[0], upper, &codes[0], &rows[at], blocks, &absent, &c.saved[0])
		}
	}
}

func (c *StripCounter) countBlock(level int, codes, rows []uint32) {
	var in [MaxBins / 2][RowBlock]uint64 // Each word has two products.
	for i, row := range rows[:RowBlock] {
		planes := codes[row/RowUnits:][:c.planes]
		in[0][i] = words(&Vector{^uint32(0), planes[0]})[0]
		for plane, bits := range planes[1:] {
			for word := range 1 << plane {
				in[1<<plane+word][i] = in[word][i] & (uint64(bits) * (1<<32 + 1))
			}
		}
	}
	for word := range c.planes.Bins() / 2 {
		c.parts[word/(Lanes/2)].add(level, word%(Lanes/2), &in[word])
	}
}

// FoldStrip is Fold for a strip. It overwrites both counters.
func (isa ISA) FoldStrip(sums []Sums, class int, c *StripCounter, spare *Counters, keep, unit float32) {
	spare.planes = c.planes
	for part := range c.planes.Parts() {
		counts := &c.parts[part]
		isa.Transpose(counts[:], 1)
		for lane := range Lanes {
			for slot := range StripWidth {
				spare.products[part*Lanes+lane][slot/Lanes][slot%Lanes] = counts[slot][lane]
			}
		}
	}
	isa.blend(sums, class, spare, keep, unit)
}
