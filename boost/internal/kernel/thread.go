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
	weights   []int32 // with room for simd.Lanes more
	limitBits atomic.Uint32
	mutex     sync.Mutex
	best      Cut
	ties      map[int]bool // the features with a cut as good as the best; nil if they are not wanted
}

func (r *round) configure(opts Options) {
	if r.Loss = opts.Loss; opts.Ties {
		r.ties = map[int]bool{}
	}
}

// limit is the largest bound that does not rule a cut out.
func (r *round) limit() float32 { return math.Float32frombits(r.limitBits.Load()) }

func (r *round) reset() {
	r.best, r.shared, r.opened = Constant, Constant.Below, false
	clear(r.ties)
	r.limitBits.Store(math.Float32bits(r.Objective.limit(Constant.Below)))
}

func (r *round) offer(cut Cut) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.ties != nil && cut.Feature >= 0 {
		switch order := r.Compare(cut.Below, r.best.Below); {
		case order < 0:
			r.ties = map[int]bool{cut.Feature: true}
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

func (r *round) tied() (Tally, []int) { return r.best.Below, slices.Collect(maps.Keys(r.ties)) }

// thread is the working memory of one goroutine.
type thread struct {
	number int
	source Source
	isa    simd.ISA
	round  *round

	buffer    []float32
	scratches []simd.Sample
	feature   int
	seed      uint32
	refined   int

	sorter     sorter
	coder      *coder
	counters   *simd.Counters
	spareCodes [interleave][]uint8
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

// threads has the working memory for each thread of a parallel loop.
type threads []*thread

// refined counts the features that were searched exactly.
func (c threads) refined() (n int) {
	for _, t := range c {
		n += t.refined
	}
	return n
}
