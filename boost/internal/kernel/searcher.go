package kernel

import (
	"math"
	"runtime"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// Searcher searches features round after round, and keeps them prepared in between.
type Searcher struct {
	source Source
	opts   Options
	crew   crew
	round  round
	opened bool // the round has had its first search

	store     *store
	ledger    ledger
	booked    bool // the ledger has reached the round's weights
	fallback  fallback
	staleness staleness
	probe     *block // while scanning: a tile that shows whether bins would do again
	probeMem  *arena

	blocks []*block // working memory
	loose  []int32
	queue  []candidate
}

// NewSearcher prepares nothing yet: features are prepared when they are first searched.
func NewSearcher(source Source, opts Options) *Searcher {
	s := &Searcher{source: source, opts: opts}
	s.round.configure(opts)
	s.round.weights = aligned[int32](source.Examples() + simd.Lanes)[:source.Examples()]
	for range max(opts.Threads, 1) {
		s.crew = append(s.crew, &thread{source: source, isa: opts.ISA, round: &s.round})
	}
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
	s.opened, s.booked = false, false
}

// Search returns the best cut of these distinct features and of those searched earlier in the round.
func (s *Searcher) Search(features []int32) Cut {
	if s.opts.Method == Reference {
		s.crew.each(len(features), func(t *thread, i int) bool {
			t.refined++
			s.round.offer(referenceCut(s.round.Objective, int(features[i]), t.values(int(features[i])), s.round.weights))
			return true
		})
		return s.round.best
	}
	opening := !s.opened
	s.opened = true
	if opening {
		s.store.tidy()
		if s.staleness.due(s.store.live) && s.store.form != sorted {
			s.recode()
		}
	}
	s.bound(features, opening)
	if opening && s.reconsiderForm(len(features)) {
		s.bound(features, true)
	}
	s.staleness.survivors += len(s.queue)
	s.refineQueue()
	s.crew.each(len(s.loose), func(t *thread, i int) bool {
		t.refine(int(s.loose[i]), -infinity, infinity)
		return true
	})
	runtime.KeepAlive(s)
	return s.round.best
}

// Release frees what was prepared for the features.
func (s *Searcher) Release(features []int32) {
	if s.store != nil {
		s.store.release(features)
	}
}

// Ties returns one side of the round's best cut, and the features that have one as good, in any order.
func (s *Searcher) Ties() (Tally, []int) { return s.round.tied() }

// Survivors counts the features that had to be searched exactly, over all rounds.
func (s *Searcher) Survivors() int { return s.crew.refined() }

// bound leaves the features that may still win in the queue, or in loose if they have no bound.
func (s *Searcher) bound(features []int32, opening bool) {
	s.blocks, s.loose = s.store.lookUp(features, s.blocks[:0], s.loose[:0])
	s.prepare(opening)
	if s.store.form != sorted {
		s.advanceLedger(s.blocks)
	}
	s.queue = slices.Grow(s.queue[:0], len(s.blocks))[:len(s.blocks)]
	s.crew.each(len(s.blocks), func(t *thread, i int) bool {
		b := s.blocks[i]
		if b.tile != nil {
			t.boundTile(b, &s.ledger)
		} else {
			t.scanBlock(b)
		}
		s.queue[i] = b.takeMostPromising()
		return true
	})
	// The best of each block come first, to lower the limit before the others are listed.
	s.refineQueue()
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

// prepare moves loose features into blocks. Only a round's first search fills a block in part:
// the later ones may be many and small, and what they leave is packed in the next round.
func (s *Searcher) prepare(opening bool) {
	width, known, packed := s.store.form.width(), len(s.blocks), 0
	for left := len(s.loose); left >= width || opening && left > 0; left = len(s.loose) - packed {
		b := s.store.add(s.loose[packed:][:min(left, width)])
		if b == nil {
			break
		}
		s.blocks, packed = append(s.blocks, b), packed+len(b.features)
	}
	if packed == 0 {
		return
	}
	s.loose = append(s.loose[:0], s.loose[packed:]...)
	added, drawn := s.blocks[known:], drawExamples(s.round.weights, s.round.Total)
	s.crew.each(len(added), func(t *thread, i int) bool {
		if s.store.form != sorted {
			t.codeBlock(added[i], drawn)
		} else {
			t.sortBlock(added[i])
		}
		return true
	})
}

// advanceLedger makes sure that the ledger's latest step is one that all these tiles can take.
func (s *Searcher) advanceLedger(tiles []*block) {
	l := &s.ledger
	strays := func(steps ...int) bool {
		return slices.ContainsFunc(tiles, func(b *block) bool { return b.tile.step == 0 || !slices.Contains(steps, b.tile.step) })
	}
	switch {
	case len(tiles) == 0:
		return
	case !s.booked:
		l.advance(&s.round, strays(l.step))
	case !l.fresh && strays(l.step-1, l.step):
		l.advance(&s.round, true)
	}
	s.booked = true
}

// candidate is a bound, then a feature, so that candidates sort by bound.
type candidate uint64

func candidateOf(bound float32, feature int32) candidate {
	return candidate(math.Float32bits(bound))<<32 | candidate(feature)
}
func (c candidate) bound() float32 { return math.Float32frombits(uint32(c >> 32)) }
func (c candidate) feature() int   { return int(uint32(c)) }

func (b *block) takeMostPromising() candidate {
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
	s.crew.each(len(s.queue), func(t *thread, i int) bool {
		c := s.queue[i]
		if c.bound() > s.round.limit() {
			return false
		}
		low, high := -infinity, infinity
		if p := s.store.places[c.feature()]; s.store.form != sorted {
			low, high = s.store.blocks[p.block()].suspects(p.slot(), &s.round, &s.ledger.slack)
		}
		if low <= high {
			t.refine(c.feature(), low, high)
		}
		return true
	})
	s.queue = s.queue[:0]
}
