package kernel

import (
	"math"
	"math/bits"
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

	handful    *handful // in place of the store
	store      *store
	approx     approximation
	advanced   bool // whether approx has reached the round's weights
	fallback   fallback
	resolution resolution
	recoding   recodeSchedule
	probe      *store    // in the sorted form, a tile that shows whether bins would prune well again
	anchors    *anchors  // nil until the sorted form has had a use for them
	overflow   *overflow // nil until the store has run out of room

	// A search takes the queue from the blocks of one store, which follow one approximation.
	current       *store
	currentApprox *approximation
	queue         []candidate
	sortedUse     sortedUse
	whole         []int32 // features that have no bound
	// The bodies of the parallel loops are made once, as a closure for each loop would be allocated.
	boundNth, refineNth, screenNth, anchorNth, refineUnprepared func(thread, i int) bool
}

// NewSearcher prepares nothing yet: features are prepared when they are first searched.
func NewSearcher(source Source, opts Options) *Searcher {
	s := &Searcher{source: source}
	s.init(source, opts)
	s.round.weights = aligned[int32](source.Examples() + simd.Lanes)[:source.Examples()]
	if isHandful(source, opts.Method) {
		s.handful = newHandful(s)
	} else if opts.Method != Reference {
		s.store = newStore(s.startingForm(), source.Examples(), opts.Memory)
	}
	s.boundNth, s.refineNth, s.screenNth = s.boundBlock, s.refineCandidate, s.screenCandidates
	s.anchorNth, s.refineUnprepared = s.boundByAnchor, s.refineWhole
	return s
}

// SetWeights starts a round. A weight's sign is its class, and the magnitudes sum to at most
// Unit plus the number of examples.
func (s *Searcher) SetWeights(weights []int32) {
	copy(s.round.weights, weights)
	s.round.Total.Pos, s.round.Total.Neg = simd.ByClass(s.opts.ISA.Capped(s.round.weights, math.MaxInt32))
	s.round.reset()
	if s.searched, s.advanced = false, false; s.overflow != nil {
		s.overflow.advanced = false
	}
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
		if s.mayPause(s.formInterval()) {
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
		if st.lookUp(features); len(st.unprepared) >= simd.Lanes && s.overflow == nil && s.mayCode() {
			s.makeOverflow()
			st.lookUp(features)
		}
	}
	spent := s.searchStore(first)
	s.searchUnprepared(st.unprepared)
	s.round.open()
	if s.recoding.survivors += spent.refining / s.resolution.codingTime(); first {
		if s.reconsiderForm(len(features), spent); st.form != sorted && len(st.wanted) > 0 {
			s.approx.balance(spent)
		}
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

func (s *Searcher) mayCode() bool { return firstForm(s.store.examples, s.opts.Method) != sorted }

// formInterval is the rounds between two chances to change form, for a worker among many. It grows with the job.
func (s *Searcher) formInterval() int { return max(4, 1<<bits.Len(uint(s.recoding.rounds))/4) }

// mayPause reports whether this round may take much longer than the others. A worker with few features is one of
// many, who all wait for it. So they pause only in the same rounds, which are so many apart.
func (s *Searcher) mayPause(interval int) bool {
	return !s.isOneOfMany() || (s.recoding.rounds+1)%interval == 0
}

func (s *Searcher) isOneOfMany() bool {
	return s.round.exchange != nil && len(s.store.places) <= fewFeatures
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

// roundCost is what a search has taken. The survivors are the features that its final limit does not rule out,
// and refining is the seconds for those alone. So neither depends on when shared bounds arrive.
type roundCost struct {
	survivors          int
	bounding, refining float64
}

// searchStore searches the wanted features of the store.
func (s *Searcher) searchStore(first bool) roundCost {
	st, since := s.store, s.round.clock()
	if s.sortedUse = scanned; st.form != sorted {
		s.advanceApproximation(st.wanted)
		return s.searchBlocks(st, &s.approx)
	}
	if first && s.mayCode() && s.round.Loss == simd.Error {
		s.sortedUse = s.useAnchors()
	}
	before := s.round.clock() - since
	spent := s.searchBlocks(st, nil)
	if s.sortedUse == anchored {
		s.anchors.regret += spent.refining
		spent.bounding += before
	}
	return spent
}

// searchBlocks searches the wanted features of a store, whose tiles can take the approximation's step.
func (s *Searcher) searchBlocks(st *store, a *approximation) (spent roundCost) {
	blocks, began, searchedBefore := st.wanted, s.round.clock(), s.Survivors()
	if s.current, s.currentApprox = st, a; len(blocks) == 0 {
		return spent
	}
	s.queue = slices.Grow(s.queue[:0], len(blocks))[:len(blocks)]
	parallel.While(len(s.threads), len(blocks), s.boundNth)
	bounded := s.round.clock()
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
	listed := len(s.queue)
	s.searchQueue()
	limit = s.round.limit()
	for _, c := range all[:seeds+listed] {
		if c.bound() <= limit {
			spent.survivors++
		}
	}
	s.queue = all
	needed := min(1, float64(spent.survivors)/float64(max(1, s.Survivors()-searchedBefore)))
	spent.bounding, spent.refining = bounded-began, needed*(s.round.clock()-bounded)
	return spent
}

// boundBlock bounds the ith wanted block, and puts its most promising feature at that place in the queue.
func (s *Searcher) boundBlock(thread, i int) bool {
	t, b := s.threads[thread], s.current.wanted[i]
	if b.tile != nil {
		t.boundTile(b, s.currentApprox)
	} else {
		s.boundSorted(t, b)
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
		a.advance(&s.round, tiles[0].form.planes(), anyOutside(a.step))
	case a.planes != tiles[0].form.planes() || !a.fresh && anyOutside(a.step-1, a.step):
		a.advance(&s.round, tiles[0].form.planes(), true)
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
	b, index := s.current.blocks[place(c).block()], place(c).index()
	if t := s.threads[thread]; b.tile != nil {
		t.refineBins(b, index, &s.currentApprox.slack)
	} else {
		t.refine(int(b.features[index]))
	}
	s.round.poll(thread)
	return true
}

// searchQueue is refineQueue, but screens the candidates of a Combiner if they are many. A worker among others
// starts with a poor limit, so it searches some of them singly while the others' bounds are on their way.
func (s *Searcher) searchQueue() {
	all, many := s.queue, leastScreened*len(s.threads)
	if s.current.form == sorted || s.threads[0].combiner == nil || len(all) < many {
		s.refineQueue()
		return
	}
	slices.Sort(all)
	if s.round.exchange != nil && s.current == s.store {
		s.queue, all = all[:many/2], all[many/2:]
		s.refineQueue()
	}
	open, _ := slices.BinarySearch(all, candidate(math.Float32bits(s.round.limit())+1)<<32)
	if s.queue = all[:open]; open < many {
		s.refineQueue()
		return
	}
	if r := &s.round; !r.screens {
		both := [2]float32{margin, margin}
		totals := [2]float32{roundedDown(r.Total.Pos), roundedDown(r.Total.Neg)}
		r.screener.SetWeights(r.weights, simd.Slack{Total: totals, Over: both, Under: both})
		r.screens = true
	}
	parallel.While(len(s.threads), s.screenBatches(), s.screenNth)
}

// screenBatches gives every thread equally many.
func (s *Searcher) screenBatches() int {
	return len(s.threads) * (1 + (len(s.queue)-1)/(len(s.threads)*screenBatch))
}

func (s *Searcher) screenCandidates(thread, i int) bool {
	batch := s.queue[i*len(s.queue)/s.screenBatches() : (i+1)*len(s.queue)/s.screenBatches()]
	s.threads[thread].screen(s.current, batch, &s.currentApprox.slack)
	return true
}
