package kernel

import (
	"math"
	"runtime"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// Searcher searches features round after round, and keeps them prepared in between.
type Searcher struct {
	searchState
	source   Source
	searched bool // whether the round has had its first search

	store    *store
	approx   approximation
	advanced bool // whether approx has reached the round's weights
	fallback fallback
	recoding recodeSchedule
	probe    *block // in the sorted form, a tile that shows whether bins would prune well again
	probeMem *arena

	// The current search's features are in these blocks, or unprepared.
	blocks     []*block
	unprepared []int32
	queue      []candidate
}

// NewSearcher prepares nothing yet: features are prepared when they are first searched.
func NewSearcher(source Source, opts Options) *Searcher {
	s := &Searcher{source: source}
	s.init(source, opts)
	s.round.weights = aligned[int32](source.Examples() + simd.Lanes)[:source.Examples()]
	if opts.Method != Reference {
		s.store = newStore(firstForm(source.Examples(), opts.Method), source, opts.Memory)
	}
	return s
}

// SetWeights starts a round. A weight's sign is its class, and the magnitudes sum to at most
// Unit plus the number of examples.
func (s *Searcher) SetWeights(weights []int32) {
	copy(s.round.weights, weights)
	s.round.Total = Tally{}
	for _, w := range weights {
		s.round.Total.Add(w)
	}
	s.round.reset()
	s.searched, s.advanced = false, false
}

// Search returns the best cut of these distinct features and of those searched earlier in the round.
func (s *Searcher) Search(features []int32) Cut {
	if s.opts.Method == Reference {
		parallel.For(len(s.threads), len(features), func(thread, i int) {
			t, feature := s.threads[thread], int(features[i])
			t.refined++
			s.round.offer(referenceCut(s.round.Objective, feature, t.values(feature), s.round.weights))
			s.round.poll(thread)
		})
		s.round.open()
		return s.round.best
	}
	first := !s.searched
	s.searched = true
	if first {
		s.store.compact()
		if s.recoding.due(s.store.live) && s.store.form != sorted {
			s.recode()
		}
	}
	s.bound(features, first)
	if first && s.reconsiderForm(len(features)) {
		s.bound(features, true)
	}
	s.recoding.survivors += len(s.queue)
	s.refineQueue()
	parallel.For(len(s.threads), len(s.unprepared), func(thread, i int) {
		s.threads[thread].refine(int(s.unprepared[i]), -infinity, infinity)
		s.round.poll(thread)
	})
	runtime.KeepAlive(s) // The blocks' memory is unmapped once their arena is unreachable.
	return s.round.best
}

// Prepare announces features that a later Search of this round will ask for.
func (s *Searcher) Prepare(features []int32) { s.round.poll(0) }

// Release frees what was prepared for the features.
func (s *Searcher) Release(features []int32) {
	if s.store != nil {
		s.store.release(features)
	}
}

// bound leaves the features that may still win in the queue, or in unprepared if they have no bound.
func (s *Searcher) bound(features []int32, first bool) {
	s.blocks, s.unprepared = s.store.lookUp(features, s.blocks[:0], s.unprepared[:0])
	s.prepare(first)
	if s.store.form != sorted {
		s.advanceApproximation(s.blocks)
	}
	s.queue = slices.Grow(s.queue[:0], len(s.blocks))[:len(s.blocks)]
	parallel.For(len(s.threads), len(s.blocks), func(thread, i int) {
		t, b := s.threads[thread], s.blocks[i]
		if b.tile != nil {
			t.boundTile(b, &s.approx)
		} else {
			t.scanBlock(b)
		}
		s.queue[i] = b.takeLowestBound()
		s.round.poll(thread)
	})
	// The best of each block come first, to lower the limit before the others are listed.
	s.refineQueue()
	s.round.open()
	limit := s.round.limit()
	for _, b := range s.blocks {
		for _, slot := range b.wanted {
			if bound := b.bounds[slot]; bound <= limit {
				s.queue = append(s.queue, candidateOf(bound, b.features[slot]))
			}
		}
		b.wanted = b.wanted[:0]
	}
}

// prepare moves unprepared features into blocks. Only a round's first search fills a block in part:
// the later ones may be many and small, and what they leave is packed in the next round.
func (s *Searcher) prepare(first bool) {
	width, known, packed := s.store.form.width(), len(s.blocks), 0
	for left := len(s.unprepared); left >= width || first && left > 0; left = len(s.unprepared) - packed {
		b := s.store.add(s.unprepared[packed:][:min(left, width)])
		if b == nil {
			break
		}
		s.blocks, packed = append(s.blocks, b), packed+len(b.features)
	}
	if packed == 0 {
		return
	}
	s.unprepared = append(s.unprepared[:0], s.unprepared[packed:]...)
	added, drawn := s.blocks[known:], drawExamples(s.round.weights, s.round.Total)
	parallel.For(len(s.threads), len(added), func(thread, i int) {
		if s.store.form != sorted {
			s.threads[thread].codeBlock(added[i], drawn)
		} else {
			s.threads[thread].sortBlock(added[i])
			s.round.poll(thread)
		}
	})
}

// advanceApproximation makes sure that the approximation's latest step is one that all these tiles can take.
func (s *Searcher) advanceApproximation(tiles []*block) {
	a := &s.approx
	anyOutside := func(steps ...int) bool {
		return slices.ContainsFunc(tiles, func(b *block) bool {
			return b.tile.step == 0 || !slices.Contains(steps, b.tile.step)
		})
	}
	switch {
	case len(tiles) == 0:
		return
	case !s.advanced:
		a.advance(&s.round, anyOutside(a.step))
	case !a.fresh && anyOutside(a.step-1, a.step):
		a.advance(&s.round, true)
	}
	s.advanced = true
}

// candidate packs a bound above a feature's number. Bounds are never negative, so candidates sort by bound.
type candidate uint64

func candidateOf(bound float32, feature int32) candidate {
	return candidate(math.Float32bits(bound))<<32 | candidate(feature)
}
func (c candidate) bound() float32 { return math.Float32frombits(uint32(c >> 32)) }
func (c candidate) feature() int   { return int(uint32(c)) }

func (b *block) takeLowestBound() candidate {
	best, least := 0, infinity
	for i, slot := range b.wanted {
		if b.bounds[slot] < least {
			best, least = i, b.bounds[slot]
		}
	}
	feature, last := b.features[b.wanted[best]], len(b.wanted)-1
	b.wanted[best] = b.wanted[last]
	b.wanted = b.wanted[:last]
	return candidateOf(least, feature)
}

// refineQueue empties the queue, lowest bound first, until the limit rules out the rest.
func (s *Searcher) refineQueue() {
	slices.Sort(s.queue)
	parallel.While(len(s.threads), len(s.queue), func(thread, i int) bool {
		c := s.queue[i]
		if c.bound() > s.round.limit() {
			return false
		}
		low, high := -infinity, infinity
		if p := s.store.places[c.feature()]; s.store.form != sorted {
			low, high = s.store.blocks[p.block()].candidateRange(p.slot(), &s.round, &s.approx.slack)
		}
		if low <= high {
			s.threads[thread].refine(c.feature(), low, high)
			s.round.poll(thread)
		}
		return true
	})
	s.queue = s.queue[:0]
}
