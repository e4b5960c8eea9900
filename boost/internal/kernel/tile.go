package kernel

import (
	"unsafe"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// tile holds features as the codes of their bins, and the weight in those bins. It has simd.TileWidth slots,
// or is a strip of simd.StripWidth. A strip costs more for each slot, but lets the cost follow the number of features.
type tile struct {
	planes simd.Planes
	sums   []simd.Sums
	skip   []simd.Vector // as in simd.ISA.Bounds
	trees  []float32
	step   int // the step of the approximation that the sums follow

	// One of these has a row for each example, then a row of zeros. A row has an item for each plane.
	codes []simd.Vector
	strip []uint32
}

// The bytes that a slot has for each part of its bins.
const sumsBytes, skipBytes, treeBytes = int(unsafe.Sizeof(simd.Sums{})) / simd.Lanes, 4, 4 * simd.Bins

func tileBytes(planes simd.Planes, slots, examples int) int {
	return slots*planes.Parts()*(sumsBytes+skipBytes+treeBytes) + (simd.Padded(examples)+1)*slots*int(planes)/8
}

// newTile lays a tile out in a block's memory.
func newTile(b *block) *tile {
	tl, memory := &tile{planes: b.form.planes()}, b.memory
	take := func(bytes int) (head []byte) {
		size := len(b.bounds) * tl.planes.Parts() * bytes
		head, memory = memory[:size], memory[size:]
		return head
	}
	tl.sums, tl.skip = simd.View[simd.Sums](take(sumsBytes)), simd.View[simd.Vector](take(skipBytes))
	if tl.trees = simd.View[float32](take(treeBytes)); len(b.bounds) == simd.StripWidth {
		tl.strip = simd.View[uint32](memory)
	} else {
		tl.codes = simd.View[simd.Vector](memory)
	}
	return tl
}

// binsMemory is the part of a tile's memory that has the flags and the trees.
func (b *block) binsMemory() []byte {
	parts := len(b.bounds) * b.form.planes().Parts()
	return b.memory[parts*sumsBytes:][:parts*(skipBytes+treeBytes)]
}

func (tl *tile) tree(slot int) simd.Tree { return tl.trees[slot*tl.planes.Bins():][:tl.planes.Bins()] }

// group returns the sums and the flags of the simd.Lanes slots around one.
func (tl *tile) group(slot int) ([]simd.Sums, []simd.Vector) {
	first, parts := slot/simd.Lanes*tl.planes.Parts(), tl.planes.Parts()
	return tl.sums[first:][:parts], tl.skip[first:][:parts]
}

func (tl *tile) setBins(slot int, b *binning) {
	copy(tl.tree(slot), b.edges[:])
	_, skip := tl.group(slot)
	for part := range skip {
		skip[part][slot%simd.Lanes] = uint32(b.skip << (part * simd.Bins) >> 32)
	}
}

func (tl *tile) bins(slot int) (b binning) {
	copy(b.edges[:], tl.tree(slot))
	_, skip := tl.group(slot)
	for part := range skip {
		b.skip |= uint64(skip[part][slot%simd.Lanes]) << 32 >> (part * simd.Bins)
	}
	return b
}

// boundTile bounds a tile's features as simd.ISA.Bounds explains.
func (t *thread) boundTile(b *block, a *approximation) {
	if tl := b.tile; tl.step != a.step {
		t.updateSums(tl, a)
		t.isa.Bounds(b.bounds, t.binBounds(), t.round.Loss, tl.sums, tl.skip, &a.slack)
	}
}

func (t *thread) binBounds() *simd.BinBounds {
	if t.byBin == nil {
		t.byBin = new(simd.BinBounds)
	}
	return t.byBin
}

// updateSums takes the approximation's step, which must be fresh or the tile's next.
func (t *thread) updateSums(tl *tile, a *approximation) {
	if t.counters == nil {
		t.counters, t.stripCounter = new(simd.Counters), new(simd.StripCounter)
	}
	for class := range a.updates {
		if u := &a.updates[class]; tl.strip != nil {
			c := t.stripCounter
			u.count(c, tl.planes, func(b batch) { t.isa.CountStrip(c, b.level, tl.strip, b.rows) })
			t.isa.FoldStrip(tl.sums, class, c, t.counters, u.keep, u.unit)
		} else {
			u.count(t.counters, tl.planes, func(b batch) { t.isa.Count(t.counters, b.level, tl.codes, b.rows) })
			t.isa.Fold(tl.sums, class, t.counters, u.keep, u.unit)
		}
	}
	tl.step = a.step
}

// counters are those of a wide tile or of a strip.
type counters interface {
	SetMinusOne(planes simd.Planes, lowest int)
	Invert(lowest int)
}

// count sums the batches. The counters only add, but inverting x-1 gives -x.
func (u *classUpdate) count(c counters, planes simd.Planes, add func(batch)) {
	c.SetMinusOne(planes, u.lowest)
	for _, b := range u.subtracted {
		add(b)
	}
	c.Invert(u.lowest)
	for _, b := range u.added {
		add(b)
	}
}

// openBins finds the bins of one feature that a limit does not rule out.
type openBins struct {
	bounds *simd.BinBounds
	lane   int
	tree   simd.Tree
	// The latest run of bins is that from first up to end.
	first, end int
}

func (t *thread) openBins(tl *tile, slot int, slack *simd.Slack) openBins {
	sums, skip := tl.group(slot)
	t.isa.Bounds(t.least[:], t.binBounds(), t.round.Loss, sums, skip, slack)
	return openBins{bounds: t.byBin, lane: slot % simd.Lanes, tree: tl.tree(slot)}
}

// next finds a run of up to so many bins, which begins and ends with an open one. Another pass over the examples
// costs more than a few closed bins, so the run includes short gaps.
func (o *openBins) next(limit float32, longest int) (found bool) {
	for bin := o.end; bin < len(o.tree); bin++ {
		if found && (bin-o.end > len(o.tree)/simd.Bins || bin-o.first >= longest) {
			break
		}
		if o.bounds[bin][o.lane] <= limit {
			if o.end = bin + 1; !found {
				o.first, found = bin, true
			}
		}
	}
	return found
}

// pivots are the lowest and the highest of the latest run.
func (o *openBins) pivots() (low, high float32) {
	if o.end == len(o.tree) {
		return *o.tree.Edge(o.first), infinity
	}
	return *o.tree.Edge(o.first), *o.tree.Edge(o.end)
}

// refineBins searches the bins of a feature that are not ruled out, by the limit or by a cut at one of its own edges.
func (t *thread) refineBins(b *block, index int, slack *simd.Slack) {
	open := t.openBins(b.tile, index, slack)
	sums, _ := b.tile.group(index)
	own := simd.EdgeLimit(t.round.Loss, sums, open.lane, slack)
	var all simd.Sample
	for open.next(min(own, t.round.limit()), simd.MaxBins) {
		if all.Values == nil {
			all = t.load(int(b.features[index]))
			t.refined++
		}
		low, high := open.pivots()
		t.searchRange(all, low, high)
	}
}
