package kernel

import (
	"unsafe"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// tile holds features as 4-bit codes of their bins, and the weight in those bins. It has simd.TileWidth slots,
// or is a strip of simd.StripWidth. A strip costs more for each slot, but lets the cost follow the number of features.
type tile struct {
	sums  []simd.Sums
	edges []simd.Edges
	skip  []uint32
	step  int // the step of the approximation that the sums follow

	// One of these has a row for each example, then a row of zeros.
	codes []simd.Vector // simd.Planes to a row
	strip []simd.Words
}

const (
	sumsBytes  = int(unsafe.Sizeof(simd.Sums{})) / simd.Lanes
	edgesBytes = int(unsafe.Sizeof(simd.Edges{}))
	headBytes  = sumsBytes + edgesBytes + 4 // for each slot

	// A strip is transposed in squares of 32 vectors, each of which has four rows.
	vectorRows = simd.Lanes / simd.Planes
	squareRows = simd.Block * vectorRows
)

func tileBytes(slots, examples int) int {
	rows := (examples+squareRows-1)/squareRows*squareRows + 1
	return slots*headBytes + rows*slots*simd.Planes/8
}

// newTile lays a tile out in a block's memory.
func newTile(b *block) *tile {
	slots := len(b.bounds)
	sums, edges, skip := slots*sumsBytes, slots*(sumsBytes+edgesBytes), slots*headBytes
	tl := &tile{
		sums:  simd.View[simd.Sums](b.memory[:sums]),
		edges: simd.View[simd.Edges](b.memory[sums:edges]),
		skip:  simd.View[uint32](b.memory[edges:skip]),
	}
	if slots == simd.StripWidth {
		tl.strip = simd.View[simd.Words](b.memory[skip:])
	} else {
		tl.codes = simd.View[simd.Vector](b.memory[skip:])
	}
	return tl
}

// codeBlock prepares a block as a tile. It codes the features that have no columns in known.
func (t *thread) codeBlock(b *block, known map[int32][]column, drawn *[simd.Draws]int32) {
	tl, parts, c := newTile(b), b.form.parts(), borrowCoder(t.source.Examples())
	defer coders.Put(c)
	for first := 0; first < len(b.features); first += simd.Lanes / parts {
		var group [simd.Lanes]*column // The slots without a feature may get any codes.
		for lane := range group {
			group[lane] = &c.spare[lane]
		}
		for i, feature := range b.features[first:min(first+simd.Lanes/parts, len(b.features))] {
			for part := range known[feature] {
				group[i*parts+part] = &known[feature][part]
			}
			if known[feature] == nil && feature >= 0 {
				c.enqueue(feature, c.spare[i*parts:][:parts])
			}
		}
		t.codeQueued(c, drawn)
		tl.setColumns(first*parts, &group)
	}
	// So far a word holds 32 examples of one feature. The counters want it the other way round.
	tl.transpose(t.isa, t.source.Examples(), true)
	b.tile = tl
	t.round.poll(t.number)
}

// vectorsOf returns the words of simd.Lanes slots for a block of examples, in a wide tile that is not transposed.
func (tl *tile) vectorsOf(slot, block int) *[simd.Planes]simd.Vector {
	return (*[simd.Planes]simd.Vector)(tl.codes[(block*simd.Block+slot/simd.Lanes)*simd.Planes:])
}

// wordsOf returns the words of a slot for a block of examples, in a strip that is not transposed.
func (tl *tile) wordsOf(slot, block int) *simd.Words {
	return &tl.strip[block/vectorRows*squareRows+slot*vectorRows+block%vectorRows]
}

func (tl *tile) setColumns(first int, group *[simd.Lanes]*column) {
	for lane, c := range group {
		tl.edges[first+lane], tl.skip[first+lane] = c.edges, c.skip
	}
	for block := range group[0].words {
		if tl.strip != nil {
			for lane, c := range group {
				*tl.wordsOf(first+lane, block) = c.words[block]
			}
			continue
		}
		row := tl.vectorsOf(first, block)
		for lane, c := range group {
			words := &c.words[block]
			row[0][lane], row[1][lane], row[2][lane], row[3][lane] = words[0], words[1], words[2], words[3]
		}
	}
}

// unpack returns the columns of the first slots, and spoils the tile.
func (tl *tile) unpack(isa simd.ISA, slots, examples int) []column {
	tl.transpose(isa, examples, false)
	columns := newColumns(slots, examples)
	for slot := range columns {
		columns[slot].edges, columns[slot].skip = tl.edges[slot], tl.skip[slot]
	}
	for block := range columns[0].words {
		for slot := range columns {
			if words := &columns[slot].words[block]; tl.strip != nil {
				*words = *tl.wordsOf(slot, block)
			} else {
				row, lane := tl.vectorsOf(slot, block), slot%simd.Lanes
				*words = simd.Words{row[0][lane], row[1][lane], row[2][lane], row[3][lane]}
			}
		}
	}
	return columns
}

// transpose turns words of 32 examples into the examples' rows, or back.
func (tl *tile) transpose(isa simd.ISA, examples int, toRows bool) {
	if tl.strip == nil {
		for example := 0; example < examples; example += simd.Block {
			for plane := range simd.Planes {
				isa.Transpose(tl.codes[example*simd.Planes+plane:], simd.Planes)
			}
		}
		return
	}
	for first := 0; first < examples; first += squareRows {
		rows := (*[squareRows]simd.Words)(tl.strip[first:])
		square := (*[simd.Block]simd.Vector)(unsafe.Pointer(rows))[:]
		if toRows {
			isa.Transpose(square, 1)
		}
		// A transposed vector has one example of each of four blocks.
		old := *rows
		for example := range rows {
			if at := example%simd.Block*vectorRows + example/simd.Block; toRows {
				rows[example] = old[at]
			} else {
				rows[at] = old[example]
			}
		}
		if !toRows {
			isa.Transpose(square, 1)
		}
	}
	if toRows {
		tl.strip[simd.Padded(examples)] = simd.Words{}
	}
}

// boundTile brings a tile's sums up to the approximation's step, and bounds its features as simd.BinBounds
// explains. The step must be fresh, or the tile at most one step behind.
func (t *thread) boundTile(b *block, a *approximation) {
	tl := b.tile
	if tl.step == a.step {
		return
	}
	if t.counters == nil {
		t.counters, t.stripCounter = new(simd.Counters), new(simd.StripCounter)
	}
	for class := range a.updates {
		if tl.strip != nil {
			t.updateStrip(tl, class, &a.updates[class])
		} else {
			t.updateWide(tl, class, &a.updates[class])
		}
	}
	t.isa.Bounds(b.bounds, t.round.Loss, tl.sums, tl.skip, &a.slack)
	if tl.step = a.step; b.form == fine {
		for i := range b.features {
			b.bounds[i] = min(b.bounds[2*i], b.bounds[2*i+1])
		}
	}
}

func (t *thread) updateWide(tl *tile, class int, u *classUpdate) {
	// The counters only add, but inverting x-1 gives -x.
	t.counters.SetMinusOne(u.lowest)
	for _, batch := range u.subtracted {
		t.isa.Count(t.counters, batch.level, tl.codes, batch.rows)
	}
	t.counters.Invert(u.lowest)
	for _, batch := range u.added {
		t.isa.Count(t.counters, batch.level, tl.codes, batch.rows)
	}
	t.isa.Fold(tl.sums, class, t.counters, u.keep, u.unit)
}

func (t *thread) updateStrip(tl *tile, class int, u *classUpdate) {
	t.stripCounter.SetMinusOne(u.lowest)
	for _, batch := range u.subtracted {
		t.isa.CountStrip(t.stripCounter, batch.level, tl.strip, batch.rows)
	}
	t.stripCounter.Invert(u.lowest)
	for _, batch := range u.added {
		t.isa.CountStrip(t.stripCounter, batch.level, tl.strip, batch.rows)
	}
	t.isa.FoldStrip(tl.sums, class, t.stripCounter, t.counters, u.keep, u.unit)
}

// refineBins searches the bins of a feature that are not ruled out, by the limit or by a cut at one of its own edges.
// Neighbouring ones are searched together.
func (t *thread) refineBins(b *block, index int, slack *simd.Slack) {
	tl, parts, r := b.tile, b.form.parts(), t.round
	limit := r.limit()
	for slot := index * parts; slot < (index+1)*parts; slot++ {
		limit = min(limit, simd.EdgeLimit(r.Loss, tl.sums, slot, slack))
	}
	var all simd.Sample
	for slot := index * parts; slot < (index+1)*parts; slot++ {
		bounds, edges := simd.BinBounds(r.Loss, tl.sums, tl.skip[slot], slot, slack), &tl.edges[slot]
		for bin := 0; bin < simd.Bins; bin++ {
			if bounds[bin] > limit {
				continue
			}
			low, high := edges[bin], infinity
			for bin++; bin < simd.Bins; bin++ {
				if bounds[bin] > limit {
					high = edges[bin]
					break
				}
			}
			if all.Values == nil {
				all = t.load(int(b.features[index]))
			}
			t.searchRange(all, low, high)
			limit = min(limit, r.limit())
		}
	}
}
