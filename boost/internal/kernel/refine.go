package kernel

import (
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

const (
	smallSample = 24   // A sample up to this size is sorted.
	largeSample = 3000 // A sample from this size on is cut into simd.Bins bins, a smaller one into 4.
)

var infinity = float32(math.Inf(1))

// refine finds the best cut of a feature, if it can beat the best so far. It is a quicksort that skips every part
// whose bound is too high.
func (t *thread) refine(feature int) {
	t.refined++
	t.searchSample(t.load(feature), Tally{}, t.round.Total, 0)
}

// load starts the exact search of a feature.
func (t *thread) load(feature int) simd.Sample {
	t.feature = feature
	all := simd.Sample{Values: t.values(feature), Weights: t.round.weights}
	all.Pad()
	return all
}

// searchRange tries the cuts of the loaded feature with a pivot from low to high.
func (t *thread) searchRange(all simd.Sample, low, high float32) {
	if t.marks == nil {
		t.marks = make([]uint64, len(all.Values)/64+1)
	}
	part, pos, neg := t.isa.Extract(t.scratch(0, len(all.Values)), all, low, high, t.marks)
	from := Tally{pos, neg}
	to := from.Plus(t.tally(part, infinity))
	t.offer(low, from)
	t.offer(high, to)
	t.searchSample(part, from, to, 1)
}

// searchSample tries the cuts inside a sample. from is the weight below the sample, to includes it.
func (t *thread) searchSample(s simd.Sample, from, to Tally, depth int) {
	if len(s.Values) <= smallSample {
		t.tryAll(s, from)
		return
	}
	var edges [simd.Bins]float32
	bins, skip := t.sampleEdges(&edges, s.Values)
	var below [simd.Bins + 1]Tally
	below[0], below[bins] = from, to
	for bin := 1; bin < bins; bin++ {
		below[bin] = from.Plus(t.tally(s, edges[bin]))
		t.offer(edges[bin], below[bin])
	}
	for bin := range bins {
		if skip>>(63-bin)&1 != 0 || t.round.bound(below[bin], below[bin+1]) > t.round.limit() {
			continue
		}
		high := infinity
		if bin+1 < bins {
			high = edges[bin+1]
		}
		part := t.isa.Filter(t.scratch(depth, len(s.Values)), s, edges[bin], high)
		t.searchSample(part, below[bin], below[bin+1], depth+1)
	}
}

// sampleEdges estimates quantiles from a few random values.
func (t *thread) sampleEdges(edges *[simd.Bins]float32, values []float32) (bins int, skip uint64) {
	bins = 4
	if len(values) >= largeSample {
		bins = simd.Bins
	}
	const perBin = 3
	var buffer [perBin*simd.Bins - 1]float32
	drawn := buffer[:perBin*bins-1]
	for i := range drawn {
		t.seed = t.seed*1664525 + 1013904223
		drawn[i] = values[uint64(t.seed)*uint64(len(values))>>32]
	}
	slices.Sort(drawn)
	for bin := 1; bin < bins; bin++ {
		edges[bin] = drawn[perBin*bin-1]
	}
	return bins, separate(edges[:bins])
}

// separate finishes the quantiles in edges[1:]: a value that occurs twice gets a bin of its own, which has no cut
// inside. It marks each such bin k by bit 63-k. No two of them are neighbours, so the bounds of the other bins
// cover the cuts on both their sides.
func separate(edges []float32) (skip uint64) {
	edges[0] = -infinity
	previous := -infinity
	for bin := 1; bin < len(edges); bin++ {
		value := edges[bin]
		if value == previous {
			edges[bin] = math.Nextafter32(value, infinity)
			if edges[bin-1] == value {
				skip |= 1 << (64 - bin)
			}
		}
		previous = value
	}
	return skip
}

// tryAll sorts a small sample by insertion and offers every cut inside it.
func (t *thread) tryAll(s simd.Sample, below Tally) {
	var weights [smallSample]int32 // a copy, as all threads read the round's own list
	values := s.Values
	copy(weights[:], s.Weights)
	for i := 1; i < len(values); i++ {
		value, weight, at := values[i], weights[i], i
		for ; at > 0 && values[at-1] > value; at-- {
			values[at], weights[at] = values[at-1], weights[at-1]
		}
		values[at], weights[at] = value, weight
	}
	for i := 1; i < len(values); i++ {
		below.Add(weights[i-1])
		if values[i-1] < values[i] {
			t.offer(values[i], below)
		}
	}
}

func (t *thread) tally(s simd.Sample, pivot float32) Tally {
	pos, neg := t.isa.Tally(s, pivot)
	return Tally{pos, neg}
}

// offer passes a cut on to the round, but spares the lock if the cut can neither win nor tie.
func (t *thread) offer(pivot float32, below Tally) {
	if t.round.estimate(below) <= t.round.limit() {
		t.round.offer(Cut{t.feature, pivot, below})
	}
}

// scratch returns the buffer of one depth of the recursion.
func (t *thread) scratch(depth, items int) simd.Sample {
	if depth == len(t.scratches) {
		t.scratches = append(t.scratches, simd.Sample{})
	}
	if size := items + simd.Lanes; len(t.scratches[depth].Values) < size {
		size = min(2*size, len(t.round.weights)+simd.Lanes)
		t.scratches[depth] = simd.Sample{Values: make([]float32, size), Weights: make([]int32, size)}
	}
	return t.scratches[depth]
}
