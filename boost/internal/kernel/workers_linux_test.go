package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// BenchmarkWorkers boosts with many searchers in turn, so that each starts its round with a cold cache.
func BenchmarkWorkers(b *testing.B) {
	d := newTable(rand.New(rand.NewPCG(1, 2)), 4000, 17000, 0.15, false)
	var cuts []Cut
	for _, workers := range []int{1, 32, 256} {
		b.Run(fmt.Sprint(workers), func(b *testing.B) {
			for b.Loop() {
				cuts = boostInTurn(b, d, d.labels, workers, 40, cuts)
			}
		})
	}
}

func threadMicroseconds() float64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // This clock always exists.
	return float64(now.Nano()) / 1e3
}

// boostInTurn reports a searcher's processor time in the first round, and its mean and the slowest one's in later ones.
// If the rounds' best cuts are given, each searcher hears of that cut at its first poll after its own offer.
func boostInTurn(b *testing.B, source Source, labels []float64, workers, rounds int, cuts []Cut) (found []Cut) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	opts := Options{ISA: simd.Available()[0], Memory: ample}
	searchers, shares := make([]*Searcher, workers), make([][]int32, workers)
	for feature := range source.Features() {
		shares[feature%workers] = append(shares[feature%workers], int32(feature))
	}
	var bound Tally
	var offered bool
	for i := range searchers {
		searchers[i] = NewSearcher(source, opts)
		searchers[i].ShareBounds(func(_ Cut, offer bool) (Tally, bool) {
			offered = offered || offer
			return bound, offered && !offer && cuts != nil
		})
	}
	var first, mean, largest float64
	weights := scaled(labels)
	for round := range rounds {
		best, slowest := Constant, 0.0
		if cuts != nil {
			bound = cuts[round].Below
		}
		for i, s := range searchers {
			offered = false
			start := threadMicroseconds()
			s.SetWeights(weights)
			cut := s.Search(shares[i])
			took := threadMicroseconds() - start
			if s.round.Better(cut, best) {
				best = cut
			}
			if slowest = max(slowest, took); round == 0 {
				first += took / float64(workers)
			} else {
				mean += took / float64(workers*(rounds-1))
			}
		}
		if round > 0 {
			largest += slowest / float64(rounds-1)
		}
		if cuts != nil && best.Feature != cuts[round].Feature {
			b.Fatalf("round %d: the workers found %+v, but one searcher %+v", round, best, cuts[round])
		}
		weights, found = reweighted(source, weights, best), append(found, best)
	}
	survivors := 0
	for _, s := range searchers {
		survivors += s.Survivors()
	}
	b.ReportMetric(first, "µs-first")
	b.ReportMetric(mean, "µs-mean")
	b.ReportMetric(largest, "µs-largest")
	b.ReportMetric(float64(survivors)/float64(rounds), "survivors")
	return found
}

// reweighted is a round of discrete AdaBoost.
func reweighted(source Source, weights []int32, cut Cut) []int32 {
	values, next := make([]float32, simd.Padded(len(weights))), make([]float64, len(weights))
	source.Values(max(cut.Feature, 0), values)
	var sums [2]float64
	side := func(i int) *float64 {
		if values[i] < cut.Pivot == (weights[i] > 0) {
			return &sums[0]
		}
		return &sums[1]
	}
	for i, w := range weights {
		*side(i) += math.Abs(float64(w))
	}
	for i, w := range weights {
		next[i] = float64(w) / *side(i)
	}
	return scaled(next)
}
