package kernel

import (
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// round is what the threads share while the weights stay the same.
type round struct {
	Objective
	sharing
	isa     simd.ISA
	weights []int32            // followed by simd.Lanes zeros
	drawn   *[simd.Draws]int32 // nil until draw is called
	// drawnTable has those examples of a Combiner, once many features have been coded.
	drawnTable *simd.Table
	// screener has the weights if screens is set.
	screener simd.Screener
	screens  bool

	limitBits atomic.Uint32
	mutex     sync.Mutex
	best      Cut
	ties      map[int]bool // the features with a cut as good as the best; nil if they are not wanted
}

// limit is the largest bound that does not rule a cut out.
func (r *round) limit() float32 { return math.Float32frombits(r.limitBits.Load()) }

func (r *round) reset() {
	r.best, r.shared, r.opened, r.drawn = Constant, Constant.Below, false, nil
	r.drawnTable, r.screens = nil, false
	clear(r.ties)
	r.limitBits.Store(math.Float32bits(r.Objective.limit(Constant.Below)))
}

func (r *round) offer(cut Cut) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.ties != nil && cut.Feature >= 0 {
		switch order := r.Compare(cut.Below, r.best.Below); {
		case order < 0:
			clear(r.ties)
			fallthrough
		case order == 0:
			r.ties[cut.Feature] = true
		}
	}
	if r.Better(cut, r.best) {
		r.best = cut
		r.lowerLimit(cut.Below)
	}
}

// lowerLimit rules out the cuts that are worse than this one. The mutex must be held.
func (r *round) lowerLimit(side Tally) {
	r.limitBits.Store(math.Float32bits(min(r.limit(), r.Objective.limit(side))))
}

// thread is the working memory of one goroutine.
type thread struct {
	number   int
	source   Source
	combiner Combiner // the source again, if it is one
	isa      simd.ISA
	round    *round

	buffer    []float32
	marks     []uint64
	scratches []simd.Sample
	feature   int
	seed      uint32
	refined   int

	sorter       sorter
	counters     *simd.Counters
	stripCounter *simd.StripCounter
	byBin        *simd.BinBounds
	least        [simd.Lanes]float32
	screening    *screening
	spareCodes   [interleave][]uint8
}

// values computes a feature, with room after it for simd.Sample.Pad.
func (t *thread) values(feature int) []float32 {
	n := t.source.Examples()
	if t.buffer == nil {
		t.buffer = aligned[float32](simd.Padded(n) + simd.Lanes)
	}
	t.source.Values(feature, t.buffer[:simd.Padded(n)])
	return t.buffer[:n]
}

// aligned returns a slice that starts on a cache line, as Go's large allocations do.
func aligned[T float32 | int32](n int) []T { return make([]T, n, max(n, 1<<13+1)) }

// searchState is what both kinds of searcher have.
type searchState struct {
	opts    Options
	threads []*thread
	round   round
}

// init takes a nil source for categorical features.
func (s *searchState) init(source Source, opts Options) {
	if s.opts, s.round.Loss, s.round.isa = opts, opts.Loss, opts.ISA; opts.Ties {
		s.round.ties = map[int]bool{}
	}
	combiner, _ := source.(Combiner)
	for number := range max(opts.Threads, 1) {
		t := &thread{number: number, source: source, combiner: combiner, isa: opts.ISA, round: &s.round}
		s.threads = append(s.threads, t)
	}
}

// Ties returns one side of the round's best cut, and the features that have one as good, in any order.
func (s *searchState) Ties() (Tally, []int) {
	return s.round.best.Below, slices.Collect(maps.Keys(s.round.ties))
}

// Survivors counts the features that had to be searched exactly, over all rounds.
func (s *searchState) Survivors() (n int) {
	for _, t := range s.threads {
		n += t.refined
	}
	return n
}
