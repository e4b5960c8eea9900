package kernel

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// form is how features are prepared.
type form int

const (
	// coded keeps each example's bin, in a tile.
	coded form = iota
	// sorted keeps the order of the examples, for the scan.
	sorted
	// fine is coded with two slots for each feature, and so nearly twice the bins.
	fine
)

// fewExamples is the number below which a scan costs less than a tile's overhead.
const fewExamples = 128

func firstForm(examples int, method Method) form {
	if method == Scan || examples < fewExamples {
		return sorted
	}
	if method == Fine {
		return fine
	}
	return coded
}

// width is the number of features in a full block.
func (f form) width() int {
	return [...]int{coded: simd.TileWidth, sorted: simd.Lanes, fine: simd.TileWidth / 2}[f]
}

// parts is the number of a tile's slots that one feature takes.
func (f form) parts() int { return [...]int{coded: 1, sorted: 1, fine: 2}[f] }

func (f form) blockBytes(examples int) int {
	if f == sorted {
		return wholePages(simd.OrdersBytes(examples))
	}
	return wholePages(tileBytes(examples))
}

func (f form) bytesFor(examples, features int) int64 {
	return int64((features+f.width()-1)/f.width()) * int64(f.blockBytes(examples))
}

// block is a group of features that are prepared and bounded together.
type block struct {
	form     form
	features []int32 // by slot; -1 once released
	live     int
	memory   []byte
	tile     *tile // nil in the sorted form
	orders   simd.Orders
	bounds   []float32
	wanted   []uint16 // the slots that the current search asks for
}

// place locates a prepared feature: one more than its block's number, then its slot.
type place uint32

func placeOf(block, slot int) place { return place((block+1)*simd.TileWidth + slot) }
func (p place) block() int          { return int(p/simd.TileWidth) - 1 }
func (p place) slot() int           { return int(p % simd.TileWidth) }

// store keeps the prepared features of one form within a budget.
type store struct {
	form   form
	arena  *arena
	places []place // by feature; 0 if it is not prepared
	blocks []*block
	vacant []int // numbers of dropped blocks
	live   int
}

func newStore(f form, source Source, budget int64) *store {
	size := f.blockBytes(source.Examples())
	// Partly filled blocks need some room beyond that for all features.
	budget = min(budget, 2*f.bytesFor(source.Examples(), source.Features())+4*int64(size))
	return &store{form: f, arena: newArena(size, int(budget/int64(size))), places: make([]place, source.Features())}
}

// lookUp marks the features as wanted. It appends their blocks to blocks, and those that are in none to unprepared.
func (s *store) lookUp(features []int32, blocks []*block, unprepared []int32) ([]*block, []int32) {
	for _, feature := range features {
		p := s.places[feature]
		if p == 0 {
			unprepared = append(unprepared, feature)
			continue
		}
		b := s.blocks[p.block()]
		if len(b.wanted) == 0 {
			blocks = append(blocks, b)
		}
		b.wanted = append(b.wanted, uint16(p.slot()))
	}
	return blocks, unprepared
}

// add makes an unprepared block of wanted features, or returns nil if the budget is spent.
func (s *store) add(features []int32) *block {
	memory := s.arena.alloc()
	if memory == nil {
		return nil
	}
	b := &block{form: s.form, features: slices.Clone(features), live: len(features), memory: memory}
	b.bounds = make([]float32, s.form.width()*s.form.parts())
	number := len(s.blocks)
	if last := len(s.vacant) - 1; last >= 0 {
		number, s.vacant = s.vacant[last], s.vacant[:last]
		s.blocks[number] = b
	} else {
		s.blocks = append(s.blocks, b)
	}
	b.wanted = make([]uint16, len(features))
	for slot, feature := range features {
		s.places[feature], b.wanted[slot] = placeOf(number, slot), uint16(slot)
	}
	s.live += len(features)
	return b
}

func (s *store) release(features []int32) {
	for _, feature := range features {
		if feature < 0 || s.places[feature] == 0 {
			continue
		}
		p := s.places[feature]
		b := s.blocks[p.block()]
		s.places[feature], b.features[p.slot()] = 0, -1
		s.live--
		if b.live--; b.live == 0 {
			s.arena.release(b.memory)
			s.blocks[p.block()], s.vacant = nil, append(s.vacant, p.block())
		}
	}
}

// compact drops the sparse blocks once they waste much, so that their features get packed again.
func (s *store) compact() {
	width := s.form.width()
	if slots := (len(s.blocks) - len(s.vacant)) * width; slots-s.live > 2*width+s.live/16 {
		s.drop(func(b *block) bool { return 8*b.live < 7*width })
	}
}

func (s *store) drop(unwanted func(*block) bool) {
	for _, b := range s.blocks {
		if b != nil && unwanted(b) {
			s.release(b.features)
		}
	}
}
