package kernel

import (
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

const (
	// A pool of up to handfulFeatures is searched without blocks, whose fixed costs would outweigh their gain.
	// Its memory is part of Footprint.Fixed.
	handfulFeatures, handfulExamples = 12, 1 << 16
	// runs is the number of parts into which a feature's sorted examples are cut. They are about equal, but equal
	// values stay together, so some may be empty.
	runs = 256
)

// sortedFeature lists the examples in ascending order of value.
type sortedFeature struct {
	order  []uint16
	values []float32
	starts [runs + 1]int32  // the first rank of each run, then the number of examples
	runOf  []uint8          // by example
	below  [runs + 1]uint64 // the packed weight before each run, then the total
}

// handful searches a very small pool. It sums the weight in each run of a feature's sorted examples, and bisects the
// runs, skipping the parts that Objective.bound rules out.
type handful struct {
	features []sortedFeature
	asked    []int32
	packed   []uint64 // the weights, from simd.Pack
	sumNth   func(thread, i int) bool
}

func isHandful(source Source, method Method) bool {
	return method == Auto && source.Features() <= handfulFeatures && source.Examples() <= handfulExamples
}

func newHandful(s *Searcher) *handful {
	return &handful{
		features: make([]sortedFeature, s.source.Features()),
		packed:   make([]uint64, s.source.Examples()+simd.Lanes),
		sumNth:   s.sumRuns,
	}
}

func (s *Searcher) searchHandful(features []int32) {
	h, t := s.handful, s.threads[0]
	h.asked = append(h.asked[:0], features...)
	parallel.While(len(s.threads), (len(features)+interleave-1)/interleave, h.sumNth)
	// The most promising run of a few comes first, to lower the limit.
	least, first, firstRun := infinity, 0, 0
	for i, feature := range features {
		for run := 4; run < runs; run += 8 {
			if estimate := s.round.estimate(unpacked(h.features[feature].below[run])); estimate < least {
				least, first, firstRun = estimate, i, run
			}
		}
	}
	for i := range features {
		t.feature = int(features[(first+i)%len(features)])
		t.refined++
		if i == 0 {
			t.searchRuns(h, firstRun, firstRun+1)
		}
		t.searchRuns(h, 0, runs)
		s.round.open()
	}
	s.round.open()
}

// sumRuns sums the weight before each run, for the ith group of features. It sorts those that are new.
func (s *Searcher) sumRuns(thread, i int) bool {
	h := s.handful
	group := h.asked[i*interleave : min((i+1)*interleave, len(h.asked))]
	var runOf [interleave][]uint8
	for lane := range runOf {
		feature := group[lane%len(group)]
		if h.features[feature].order == nil {
			h.features[feature].sort(s.threads[thread], int(feature))
		}
		runOf[lane] = h.features[feature].runOf
	}
	var sums [interleave][runs]uint64
	sumInterleaved(&sums, h.packed[:len(runOf[0])], runOf[0], runOf[1], runOf[2], runOf[3])
	for lane, feature := range group {
		below := &h.features[feature].below
		for run, sum := range &sums[lane] {
			below[run+1] = below[run] + sum
		}
	}
	s.round.poll(thread)
	return true
}

// sumInterleaved is kept apart so that all it uses stays in registers.
//
//go:noinline
func sumInterleaved(sums *[interleave][runs]uint64, packed []uint64, a, b, c, d []uint8) {
	a, b, c, d = a[:len(packed)], b[:len(packed)], c[:len(packed)], d[:len(packed)]
	for i, weight := range packed {
		sums[0][a[i]] += weight
		sums[1][b[i]] += weight
		sums[2][c[i]] += weight
		sums[3][d[i]] += weight
	}
}

func unpacked(sum uint64) Tally { return Tally{int64(uint32(sum)), int64(sum >> 32)} }

func (f *sortedFeature) sort(t *thread, feature int) {
	values := t.values(feature)
	n := len(values)
	f.order, f.values, f.runOf = make([]uint16, n), make([]float32, n), make([]uint8, n)
	run := 0
	for rank, word := range t.sorter.sort(values) {
		example := uint16(word)
		f.order[rank], f.values[rank] = example, values[example]
		for ; run < rank*runs/n && f.values[rank-1] < f.values[rank]; run++ {
			f.starts[run+1] = int32(rank)
		}
		f.runOf[example] = uint8(run)
	}
	for ; run < runs; run++ {
		f.starts[run+1] = int32(n)
	}
}

// searchRuns offers the cuts of the thread's feature that come just before an example of these runs.
func (t *thread) searchRuns(h *handful, from, to int) {
	f := &h.features[t.feature]
	first, end := f.starts[from], f.starts[to]
	if first == end || t.round.bound(unpacked(f.below[from]), unpacked(f.below[to])) > t.round.limit() {
		return
	}
	if f.starts[from+1] < end {
		t.searchRuns(h, from, (from+to)/2)
		t.searchRuns(h, (from+to)/2, to)
		return
	}
	sum, value, last := f.below[from], f.values[first], f.values[end-1]
	t.offer(value, unpacked(sum))
	for rank := first; value < last; rank++ {
		if sum += h.packed[f.order[rank]]; value < f.values[rank+1] {
			value = f.values[rank+1]
			t.offer(value, unpacked(sum))
		}
	}
}
