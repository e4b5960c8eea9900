package kernel

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// block is a group of features that are prepared and bounded together.
type block struct {
	form     form
	number   int     // its index in the store
	features []int32 // -1 once released
	live     int
	memory   []byte
	tile     *tile // nil in the sorted form
	binned   bool  // whether the memory has bins that coding may keep
	orders   simd.Orders
	ranges   *ranges   // nil unless the block is sorted and in a tile of the anchors
	bounds   []float32 // as long as the block has slots
	wanted   []uint16  // the features that the current search asks for, by index
}

// place locates a prepared feature: its block's number, then its index there.
type place uint32

func placeOf(block, index int) place { return place(block*simd.TileWidth + index) }
func (p place) block() int           { return int(p / simd.TileWidth) }
func (p place) index() int           { return int(p % simd.TileWidth) }

// store keeps the prepared features of one form within a budget. Its size does not depend on that of the pool.
type store struct {
	form     form
	examples int
	spare    int64          // what is left of the budget
	arenas   map[int]*arena // by the slots of a block
	places   map[int32]place
	blocks   []*block
	vacant   []int // numbers of dropped blocks

	// Pending features wait for enough others to fill a block. Those that are coded already have a column.
	pending []int32
	columns map[int32]*column

	// The last look-up holds until a block is added or loses a feature.
	asked      []int32
	unchanged  bool
	wanted     []*block
	unprepared []int32

	wasted int64 // the cost of bounding empty slots, since there was none to save
}

func newStore(f form, examples int, budget int64) *store {
	return &store{
		form: f, examples: examples, spare: budget,
		arenas: map[int]*arena{}, places: map[int32]place{}, columns: map[int32]*column{},
	}
}

// lookUp lists the features in their blocks, which it lists in wanted, and those that are in none in unprepared.
func (s *store) lookUp(features []int32) {
	if s.unchanged && slices.Equal(features, s.asked) {
		return
	}
	for _, b := range s.wanted {
		b.wanted = b.wanted[:0]
	}
	s.asked, s.unchanged = append(s.asked[:0], features...), true
	s.wanted, s.unprepared = s.wanted[:0], s.unprepared[:0]
	for _, feature := range features {
		p, found := s.places[feature]
		if !found {
			s.unprepared = append(s.unprepared, feature)
			continue
		}
		b := s.blocks[p.block()]
		if len(b.wanted) == 0 {
			s.wanted = append(s.wanted, b)
		}
		b.wanted = append(b.wanted, uint16(p.index()))
	}
}

// reserve makes a block without features, or returns nil if the budget is spent.
func (s *store) reserve(slots int) *block {
	size := s.form.blockBytes(slots, s.examples)
	if int64(size) > s.spare {
		return nil
	}
	if s.arenas[slots] == nil {
		s.arenas[slots] = &arena{slotBytes: size}
	}
	memory := s.arenas[slots].alloc(int(s.spare / int64(size)))
	if memory == nil {
		s.spare = 0 // The system's limit is below the budget, so the other features stay unprepared.
		return nil
	}
	b := &block{form: s.form, number: len(s.blocks), memory: memory, bounds: make([]float32, slots)}
	if last := len(s.vacant) - 1; last >= 0 {
		b.number, s.vacant = s.vacant[last], s.vacant[:last]
		s.blocks[b.number] = b
	} else {
		s.blocks = append(s.blocks, b)
	}
	s.spare -= int64(size)
	return b
}

// add makes an unprepared block of the first features, or returns nil if the budget is spent.
func (s *store) add(features []int32) *block {
	b := s.reserve(s.form.slotsFor(len(features)))
	if b == nil {
		return nil
	}
	b.features = slices.Clone(features[:min(len(features), len(b.bounds))])
	b.live, b.wanted, s.unchanged = len(b.features), make([]uint16, 0, len(b.features)), false
	for index, feature := range b.features {
		s.places[feature] = placeOf(b.number, index)
	}
	return b
}

func (s *store) drop(b *block) {
	s.arenas[len(b.bounds)].release(b.memory)
	s.spare += int64(len(b.memory))
	s.blocks[b.number], s.vacant = nil, append(s.vacant, b.number)
}

// release forgets features, whether they are in a block or pending.
func (s *store) release(features []int32) {
	for _, feature := range features {
		delete(s.columns, feature)
		p, found := s.places[feature]
		if !found {
			continue
		}
		b := s.blocks[p.block()]
		delete(s.places, feature)
		b.features[p.index()], s.unchanged = -1, false
		if b.live--; b.live == 0 {
			s.drop(b)
		}
	}
	s.pending = slices.DeleteFunc(s.pending, func(feature int32) bool {
		_, waits := s.columns[feature]
		return !waits
	})
}

// sparse reports whether repacking may improve a block, which is one that is narrow or has many empty slots.
func (b *block) sparse() bool { return b != nil && 8*b.live < 7*b.form.width() }

// repackingDue is called once a round. By the ski-rental rule, it is true once the sparse blocks have wasted what
// it costs to repack them. So features that come and go in every round are not repacked in every round.
func (s *store) repackingDue(allowed bool) bool {
	var cost int64
	live := 0
	for _, b := range s.blocks {
		if b.sparse() {
			cost, live = cost+int64(blockCost(len(b.bounds))), live+b.live
		}
	}
	packed := s.form.sumOverBlocks(live, blockCost)
	if s.wasted += cost - packed; cost <= packed {
		s.wasted = 0
	}
	// Moving bits or sorting costs about a dozen rounds, and new tiles make all others take a fresh step.
	if !allowed || s.wasted <= 12*packed+int64(len(s.places)/simd.StripWidth) {
		return false
	}
	s.wasted = 0
	return true
}

// clear frees all blocks of a store that is of no further use.
func (s *store) clear() {
	for _, b := range s.blocks {
		if b != nil {
			s.drop(b)
		}
	}
}
