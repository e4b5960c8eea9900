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

	handful  *handful // in place of the store
	store    *store
	approx   approximation
	advanced bool // whether approx has reached the round's weights
	fallback fallback
	recoding recodeSchedule
	probe    *store // in the sorted form, a tile that shows whether bins would prune well again

	queue []candidate
	// The bodies of the parallel loops are made once, as a closure for each loop would be allocated.
	boundNth, refineNth, refineUnprepared func(thread, i int) bool
}

// NewSearcher prepares nothing yet: features are prepared when they are first searched.
func NewSearcher(source Source, opts Options) *Searcher {
	s := &Searcher{source: source}
	s.init(source, opts)
	s.round.weights = aligned[int32](source.Examples() + simd.Lanes)[:source.Examples()]
	if isHandful(source, opts.Method) {
		s.handful = newHandful(s)
	} else if opts.Method != Reference {
		s.store = newStore(firstForm(source.Examples(), opts.Method), source.Examples(), opts.Memory)
	}
	s.boundNth, s.refineNth, s.refineUnprepared = s.boundBlock, s.refineCandidate, s.refineWhole
	return s
}

// SetWeights starts a round. A weight's sign is its class, and the magnitudes sum to at most
// Unit plus the number of examples.
func (s *Searcher) SetWeights(weights []int32) {
	copy(s.round.weights, weights)
	s.round.Total.Pos, s.round.Total.Neg = simd.ByClass(s.opts.ISA.Capped(s.round.weights, math.MaxInt32))
	s.round.reset()
	s.searched, s.advanced = false, false
	if s.handful != nil {
		s.opts.ISA.Pack(s.handful.packed, s.round.weights)
	}
}

// Search returns the best cut of these distinct features and of those searched earlier in the round.
func (s *Searcher) Search(features []int32) Cut {
	if s.opts.Method == Reference {
		s.searchPlainly(features)
		return s.round.best
	}
	if s.handful != nil {
		s.searchHandful(features)
		return s.round.best
	}
	first := !s.searched
	if first {
		if s.mayPause(formInterval) {
			s.settleForm()
		}
		if s.store.repackingDue(s.mayPause(firstRecoding)) {
			s.repack()
		}
		if s.recoding.due(len(s.store.places), s.round.exchange != nil) && s.store.form != sorted {
			s.recode()
		}
	}
	s.searched = true
	st := s.store
	if st.lookUp(features); len(st.unprepared) > 0 {
		s.pack(st.unprepared)
		st.lookUp(features)
	}
	survivors := s.searchBlocks()
	parallel.While(len(s.threads), len(st.unprepared), s.refineUnprepared)
	s.round.open()
	if s.recoding.survivors += survivors; first {
		s.reconsiderForm(len(features), survivors)
	}
	runtime.KeepAlive(s) // The blocks' memory is unmapped once their arena is unreachable.
	return s.round.best
}

// SearchOnce is Search for features whose values the source has only during this call. It follows a Search in the
// same round, and prepares nothing that needs them again.
func (s *Searcher) SearchOnce(features []int32) Cut {
	if s.store == nil {
		return s.Search(features)
	}
	parallel.For(len(s.threads), len(features), func(thread, i int) {
		s.threads[thread].refine(int(features[i]))
		s.round.poll(thread)
	})
	s.round.open()
	return s.round.best
}

// formInterval is the rounds between two chances to change form, for a worker among many.
const formInterval = 4

// mayPause reports whether this round may take much longer than the others. A worker with few features is one of
// many, who all wait for it. So they pause only in the same rounds, which are so many apart.
func (s *Searcher) mayPause(interval int) bool {
	const fewFeatures = 8 * simd.TileWidth
	return s.round.exchange == nil || len(s.store.places) > fewFeatures || (s.recoding.rounds+1)%interval == 0
}

func (s *Searcher) searchPlainly(features []int32) {
	parallel.For(len(s.threads), len(features), func(thread, i int) {
		t, feature := s.threads[thread], int(features[i])
		t.refined++
		s.round.offer(referenceCut(s.round.Objective, feature, t.values(feature), s.round.weights))
		s.round.poll(thread)
	})
	s.round.open()
}

// Release frees what was prepared for the features.
func (s *Searcher) Release(features []int32) {
	if s.store != nil {
		s.store.release(features)
	}
}

// searchBlocks searches the wanted features that are in blocks. It returns how many of them the final limit does not
// rule out. Unlike the number that it has searched, that does not depend on when shared bounds arrive.
func (s *Searcher) searchBlocks() (survivors int) {
	blocks := s.store.wanted
	if len(blocks) == 0 {
		return 0
	}
	if s.store.form != sorted {
		s.advanceApproximation(blocks)
	}
	s.queue = slices.Grow(s.queue[:0], len(blocks))[:len(blocks)]
	parallel.While(len(s.threads), len(blocks), s.boundNth)
	// The most promising features come first, to lower the limit before the others are listed.
	slices.Sort(s.queue)
	s.queue = s.queue[:min(len(blocks), len(s.threads)+len(blocks)/8)]
	s.refineQueue()
	s.round.open()

	limit, seeds := s.round.limit(), len(s.queue)
	for _, b := range blocks {
		for _, index := range b.wanted {
			if b.bounds[index] <= limit {
				s.queue = append(s.queue, b.candidate(index))
			}
		}
	}
	// The first candidates are listed again, unless they are ruled out by now.
	all := s.queue
	s.queue = slices.DeleteFunc(all[seeds:], func(c candidate) bool {
		_, searched := slices.BinarySearch(all[:seeds], c)
		return searched
	})
	s.refineQueue()
	limit = s.round.limit()
	for _, c := range all[:seeds+len(s.queue)] {
		if c.bound() <= limit {
			survivors++
		}
	}
	s.queue = all
	return survivors
}

// boundBlock bounds the ith wanted block, and puts its most promising feature at that place in the queue.
func (s *Searcher) boundBlock(thread, i int) bool {
	t, b := s.threads[thread], s.store.wanted[i]
	if b.tile != nil {
		t.boundTile(b, &s.approx)
	} else {
		t.scanBlock(b)
	}
	lowest := b.candidate(b.wanted[0])
	for _, index := range b.wanted {
		lowest = min(lowest, b.candidate(index))
	}
	s.queue[i] = lowest
	s.round.poll(thread)
	return true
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

// candidate packs a bound above a feature's place. Bounds are never negative, so candidates sort by bound.
type candidate uint64

func (b *block) candidate(index uint16) candidate {
	return candidate(math.Float32bits(b.bounds[index]))<<32 | candidate(placeOf(b.number, int(index)))
}
func (c candidate) bound() float32 { return math.Float32frombits(uint32(c >> 32)) }

// refineQueue goes through the queue, lowest bound first, until the limit rules out the rest.
func (s *Searcher) refineQueue() {
	slices.Sort(s.queue)
	parallel.While(len(s.threads), len(s.queue), s.refineNth)
}

func (s *Searcher) refineCandidate(thread, i int) bool {
	c := s.queue[i]
	if c.bound() > s.round.limit() {
		return false
	}
	b, index := s.store.blocks[place(c).block()], place(c).index()
	if t := s.threads[thread]; b.tile != nil {
		t.refineBins(b, index, &s.approx.slack)
	} else {
		t.refine(int(b.features[index]))
	}
	s.round.poll(thread)
	return true
}

// refineWhole searches the ith feature that has no bound.
func (s *Searcher) refineWhole(thread, i int) bool {
	s.threads[thread].refine(int(s.store.unprepared[i]))
	if thread == 0 {
		s.round.open()
	}
	return true
}
