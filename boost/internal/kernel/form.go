package kernel

import "github.com/gridboost/gridboost/boost/internal/kernel/simd"

// form is how features are prepared: sorted, or coded with so many planes.
type form int

const (
	// sorted keeps the order of the examples, for the scan.
	sorted form = 0
	// The coded forms keep each example's bin, in a tile.
	coarsest, finest = form(simd.MinPlanes), form(simd.MaxPlanes)
)

const (
	// fewExamples is the number below which a scan costs less than a tile's overhead.
	fewExamples = 128
	// A worker with up to fewFeatures is taken to be one of many.
	fewFeatures = 8 * simd.TileWidth
	// stripsPerTile is how many strips cost as much to bound as a full-width tile.
	stripsPerTile = 11
)

// firstForm is the smallest that a method starts with.
func firstForm(examples int, method Method) form {
	switch {
	case method == Scan || examples < fewExamples:
		return sorted
	case method == Fine:
		return finest
	}
	return coarsest
}

// startingForm is finer if there is room, where many survivors are to be computed, or an earlier searcher needed that.
func (s *Searcher) startingForm() form {
	f := firstForm(s.source.Examples(), s.opts.Method)
	if f != coarsest || s.opts.Share == 0 {
		return f
	}
	if s.threads[0].combiner != nil && s.opts.Share > fewFeatures && s.opts.ISA.CountsCheaply() {
		f++
	}
	if s.opts.Planes != nil {
		f = max(f, form(*s.opts.Planes))
	}
	return min(f, s.finestFor(s.opts.Share))
}

func (f form) planes() simd.Planes { return simd.Planes(f) }

// width is the number of features in the widest block.
func (f form) width() int {
	if f == sorted {
		return simd.Lanes
	}
	return simd.TileWidth
}

// slotsFor is the size of the next block, when so many features are left to place.
func (f form) slotsFor(features int) int {
	if f != sorted && features <= (stripsPerTile-1)*simd.StripWidth {
		return simd.StripWidth
	}
	return f.width()
}

// blockBytes is the memory of a block of so many slots.
func (f form) blockBytes(slots, examples int) int {
	if f == sorted {
		return wholePages(simd.OrdersBytes(examples))
	}
	return wholePages(tileBytes(f.planes(), slots, examples))
}

// blockCost is the time to bound a block of so many slots, relative to the others of its form.
func blockCost(slots int) int {
	if slots == simd.TileWidth {
		return stripsPerTile
	}
	return 1
}

// sumOverBlocks adds up a measure of the blocks that so many features are packed into.
func (f form) sumOverBlocks(features int, measure func(slots int) int) (sum int64) {
	sum = int64(features/f.width()) * int64(measure(f.slotsFor(f.width())))
	for left := features % f.width(); left > 0; left -= f.slotsFor(left) {
		sum += int64(measure(f.slotsFor(left)))
	}
	return sum
}

func (f form) bytesFor(examples, features int) int64 {
	return f.sumOverBlocks(features, func(slots int) int { return f.blockBytes(slots, examples) })
}
