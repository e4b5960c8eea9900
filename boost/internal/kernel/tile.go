package kernel

import (
	"unsafe"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// tile holds simd.TileWidth features as 4-bit codes of their bins, and the weight in those bins.
type tile struct {
	*tileHead
	codes []simd.Vector // simd.Planes for each example, then a row of zeros
	step  int           // the step of the approximation that the sums follow
}

type tileHead struct {
	sums  simd.Sums
	edges [simd.TileWidth]simd.Edges
	skip  simd.SkipMask
}

const tileHeadBytes = int(unsafe.Sizeof(tileHead{}))

func tileBytes(examples int) int {
	return tileHeadBytes + (simd.Padded(examples)+1)*simd.Planes*int(unsafe.Sizeof(simd.Vector{}))
}

// quantiles gives the edges' ranks among simd.Draws sorted values. A bound is loose by a bin's
// weight, which matters most in the middle for Error and at the ends for the other losses.
var quantiles = [...][simd.Bins]int{
	simd.Error:   {0, 44, 78, 110, 140, 170, 199, 228, 256, 284, 313, 342, 372, 402, 434, 468},
	simd.Squared: {0, 12, 34, 64, 99, 136, 175, 215, 256, 297, 337, 376, 413, 448, 478, 500},
	simd.Root:    {0, 10, 30, 59, 94, 132, 172, 214, 256, 298, 340, 380, 418, 453, 482, 502},
}

// drawExamples picks the examples from which quantiles are estimated: half from each class,
// by weight, because boosting soon gives the classes about equal weight.
func drawExamples(weights []int32, total Tally) *[simd.Draws]int32 {
	const half = simd.Draws / 2
	var drawn [simd.Draws]int32
	var seen Tally
	var pos, neg int64
	for i, w := range weights {
		seen.Add(w)
		for ; pos < half && 2*half*seen.Pos > (2*pos+1)*total.Pos; pos++ {
			drawn[pos] = int32(i)
		}
		for ; neg < half && 2*half*seen.Neg > (2*neg+1)*total.Neg; neg++ {
			drawn[half+neg] = int32(i)
		}
	}
	return &drawn
}

// coder is the working memory for coding simd.Lanes features at a time.
type coder struct {
	drawn  [simd.Draws][simd.Lanes]float32
	values [simd.Lanes][]float32
	planes [simd.Lanes][][simd.Planes]uint32
}

func newCoder(examples int) *coder {
	c := new(coder)
	for lane := range simd.Lanes {
		c.values[lane] = aligned[float32](simd.Padded(examples))
		c.planes[lane] = make([][simd.Planes]uint32, simd.Padded(examples)/simd.Block)
	}
	return c
}

// codeBlock prepares a block as a tile.
func (t *thread) codeBlock(b *block, drawn *[simd.Draws]int32) {
	if t.coder == nil {
		t.coder = newCoder(t.source.Examples())
	}
	head := (*tileHead)(unsafe.Pointer(&b.memory[0]))
	tl := &tile{tileHead: head, codes: simd.View[simd.Vector](b.memory[tileHeadBytes:])}
	parts := b.form.parts()
	for first := 0; first < len(b.features); first += simd.Lanes / parts {
		t.codeGroup(tl, first*parts, b.features[first:min(first+simd.Lanes/parts, len(b.features))], parts, drawn)
		t.round.poll(t.number)
	}
	// So far a word holds 32 examples of one feature. The counters want it the other way round.
	for example := 0; example < t.source.Examples(); example += simd.Block {
		for plane := range simd.Planes {
			t.isa.Transpose(tl.codes[example*simd.Planes+plane:], simd.Planes)
		}
	}
	b.tile = tl
}

func (t *thread) codeGroup(tl *tile, first int, features []int32, parts int, drawn *[simd.Draws]int32) {
	c := t.coder
	for lane, feature := range features {
		values := c.values[lane]
		t.source.Values(int(max(feature, 0)), values) // any feature will do for a released slot
		for i, example := range drawn {
			c.drawn[i][lane] = values[example]
		}
	}
	t.isa.SortLanes(&c.drawn)
	for lane := range features {
		slot := first + lane*parts
		if parts == 1 {
			tl.setEdges(slot, t.round.Loss, &c.drawn, lane)
		} else {
			tl.setFineEdges(slot, t.round.Loss, &c.drawn, lane)
		}
		for part := range parts {
			t.isa.Encode(c.planes[lane*parts+part], c.values[lane], &tl.edges[slot+part])
		}
	}
	for block := range c.planes[0] {
		row := (*[simd.Planes]simd.Vector)(tl.codes[(block*simd.Block+first/simd.Lanes)*simd.Planes:])
		for lane := range simd.Lanes {
			words := &c.planes[lane][block]
			row[0][lane], row[1][lane], row[2][lane], row[3][lane] = words[0], words[1], words[2], words[3]
		}
	}
}

func (tl *tile) setEdges(slot int, loss simd.Loss, sorted *[simd.Draws][simd.Lanes]float32, lane int) {
	for bin, rank := range quantiles[loss] {
		tl.edges[slot][bin] = sorted[rank][lane]
	}
	tl.skip[slot] = separate(tl.edges[slot][:])
}

// setFineEdges gives one slot the lower half of the bins and the next the upper half. Each has
// the other's half as one more bin, which it skips.
func (tl *tile) setFineEdges(slot int, loss simd.Loss, sorted *[simd.Draws][simd.Lanes]float32, lane int) {
	const half = simd.Bins - 1
	var edges [2 * half]float32
	for bin := range edges {
		at, beyond := bin*simd.Bins/len(edges), bin*simd.Bins%len(edges)
		from, to := quantiles[loss][at], simd.Draws
		if at+1 < simd.Bins {
			to = quantiles[loss][at+1]
		}
		edges[bin] = sorted[from+(to-from)*beyond/len(edges)][lane]
	}
	skip := separate(edges[:])
	copy(tl.edges[slot][:], edges[:])
	copy(tl.edges[slot+1][:], edges[half-1:])
	tl.edges[slot+1][0] = -infinity
	tl.skip[slot], tl.skip[slot+1] = skip|1<<(31-half), skip<<(half-1)|1<<31
}

// boundTile brings a tile's sums up to the approximation's step, and bounds its features as simd.BinBounds
// explains. The step must be fresh, or the tile at most one step behind.
func (t *thread) boundTile(b *block, a *approximation) {
	tl := b.tile
	if tl.step == a.step {
		return
	}
	if t.counters == nil {
		t.counters = new(simd.Counters)
	}
	for class := range a.updates {
		u := &a.updates[class]
		// The counters only add, but inverting x-1 gives -x.
		t.counters.SetMinusOne(u.lowest)
		for _, batch := range u.subtracted {
			t.isa.Count(t.counters, batch.level, tl.codes, batch.rows)
		}
		t.counters.Invert(u.lowest)
		for _, batch := range u.added {
			t.isa.Count(t.counters, batch.level, tl.codes, batch.rows)
		}
		t.isa.Fold(&tl.sums, class, t.counters, u.keep, u.unit)
	}
	t.isa.Bounds((*[simd.TileWidth]float32)(b.bounds), t.round.Loss, &tl.sums, &tl.skip, &a.slack)
	if tl.step = a.step; b.form == fine {
		for i := range b.features {
			b.bounds[i] = min(b.bounds[2*i], b.bounds[2*i+1])
		}
	}
}

// candidateRange returns the range of values that covers the bins of a feature that are not ruled out.
func (b *block) candidateRange(feature int, r *round, slack *simd.Slack) (low, high float32) {
	low, high = infinity, -infinity
	tl, parts, limit := b.tile, b.form.parts(), r.limit()
	for slot := feature * parts; slot < (feature+1)*parts; slot++ {
		edges := &tl.edges[slot]
		for bin, bound := range simd.BinBounds(r.Loss, &tl.sums, &tl.skip, slot, slack) {
			if bound <= limit {
				low, high = min(low, edges[bin]), infinity
				if bin+1 < simd.Bins {
					high = edges[bin+1]
				}
			}
		}
	}
	return low, high
}
