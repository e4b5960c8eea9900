package kernel

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// Screening is a second bound for the many survivors of a Combiner. It divides each run of open bins into much finer
// ones, and sums their weights span by span. That costs a third of a search, and leaves few runs to be searched.

const (
	// Fewer candidates than leastScreened share too few rows of the table.
	leastScreened = 64
	screenBatch   = 2048
	// batchBytes is the working memory for a feature, while it is screened or coded.
	batchBytes = int64(unsafe.Sizeof(run{}) + 2*unsafe.Sizeof(simd.Located{}))
)

// run is some neighbouring bins of a feature.
type run struct {
	simd.Histogram
	located   simd.Located
	feature   int32
	low, high float32
	// bound is that of the feature. Another worker's bound may yet rule it out.
	bound float32
}

// screening is a thread's working memory.
type screening struct {
	*screeningVectors
	runs []run
	// open has a bound above the index of each run that is not ruled out.
	open []candidate
}

// screeningVectors has no pointers, so that the allocator aligns it to a cache line.
type screeningVectors struct {
	batch simd.Batch
	sums  [simd.MaxBins / simd.Bins]simd.Sums
	skip  [simd.MaxBins / simd.Bins]simd.Vector
}

// screen searches candidates of a store.
func (t *thread) screen(st *store, candidates []candidate, slack *simd.Slack) {
	if t.screening == nil {
		t.screening = &screening{screeningVectors: new(screeningVectors)}
	}
	featureOf := func(c candidate) int32 { return st.blocks[place(c).block()].features[place(c).index()] }
	// Neighbouring features share rows of the table.
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(featureOf(a), featureOf(b)) })
	for _, c := range candidates {
		if c.bound() <= t.round.limit() {
			t.addRuns(st.blocks[place(c).block()], place(c).index(), slack)
			t.round.poll(t.number)
		}
		if len(t.screening.runs) > screenBatch-simd.Bins {
			t.screenRuns()
		}
	}
	t.screenRuns()
}

func (t *thread) addRuns(b *block, slot int, slack *simd.Slack) {
	feature := b.features[slot]
	open, located := t.openBins(b.tile, slot, slack), t.combiner.Table().Locate(t.combiner.Combination(int(feature)))
	t.refined++
	for open.next(t.round.limit(), len(open.tree)/4) {
		r := run{located: located, feature: feature, bound: b.bounds[slot]}
		r.low, r.high = open.pivots()
		// An outermost bin has no end, so its histogram reaches a few times as far as its neighbour is wide.
		from, to, last, edge := r.low, r.high, len(open.tree)-1, open.tree.Edge
		if from == -infinity {
			from = *edge(1) - 3*(*edge(2)-*edge(1))
		}
		if to == infinity {
			to = *edge(last) + 3*(*edge(last)-*edge(last - 1))
		}
		if r.Origin, r.Scale = from, (simd.InnerBins-1)/(to-from); !(r.Scale > 0 && r.Scale < infinity) {
			r.Origin, r.Scale = 0, 1 // Any bins will do, as the outer ones get bounds too.
		}
		t.screening.runs = append(t.screening.runs, r)
	}
}

func (t *thread) screenRuns() {
	s, examples, limit := t.screening, simd.Padded(t.source.Examples()), infinity
	for first := 0; first < examples; first += span {
		values := s.batch.Values[:min(span, examples-first)]
		if t.round.limit() < limit {
			limit = t.round.limit()
			s.runs = slices.DeleteFunc(s.runs, func(r run) bool { return r.bound > limit })
		}
		for i := range s.runs {
			r := &s.runs[i]
			if i == 0 || r.feature != s.runs[i-1].feature {
				t.isa.Combine(values, &r.located, first)
			}
			t.isa.Screen(&r.Histogram, &t.round.screener, &s.batch, first)
		}
		t.round.poll(t.number)
	}
	s.open = s.open[:0]
	for first := 0; first < len(s.runs); first += simd.Lanes {
		t.boundRuns(first)
	}
	slices.Sort(s.open)
	for _, c := range s.open {
		if r := &s.runs[uint32(c)]; c.bound() <= t.round.limit() {
			t.searchRange(t.load(int(r.feature)), r.low, r.high)
			t.round.poll(t.number)
		}
	}
	s.runs = s.runs[:0]
}

// boundRuns takes up to simd.Lanes runs. An outer bin needs no bound if the run's pivots all lie in inner ones.
func (t *thread) boundRuns(first int) {
	s, screener := t.screening, &t.round.screener
	runs := s.runs[first:min(first+simd.Lanes, len(s.runs))]
	for lane := range runs {
		r := &runs[lane]
		screener.Fill(&s.sums, lane, &r.Histogram)
		below, above := &s.skip[0][lane], &s.skip[len(s.skip)-1][lane]
		if *below, *above = 0, 0; r.low >= r.Origin {
			*below = 1 << 31
		}
		if r.Bin(r.high) < simd.InnerBins {
			*above = 1 << (32 - simd.Bins)
		}
	}
	t.isa.Bounds(t.least[:], t.byBin, t.round.Loss, s.sums[:], s.skip[:], &screener.Slack)
	for lane, bound := range t.least[:len(runs)] {
		if bound <= t.round.limit() {
			s.open = append(s.open, candidate(math.Float32bits(bound))<<32|candidate(first+lane))
		}
	}
}
