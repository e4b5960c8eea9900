package trace

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestMergingKeepsTotalsAndLongIntervals(t *testing.T) {
	for seed := range uint64(50) {
		const steps = 2000
		random := rand.New(rand.NewPCG(seed, 0))
		limit := 8 + random.IntN(200)
		bounded, plain := NewTimeline(limit), NewTimeline(steps)
		var now, compute, comm float64
		for range steps {
			length, a, b := math.Exp(3*random.NormFloat64())*1e-5+1e-6, random.Float64(), random.Float64()
			now, compute, comm = now+length, compute+a*length, comm+(1-a)*b*length
			bounded.Add(now, compute, comm, Label{Items: 1})
			plain.Add(now, compute, comm, Label{Items: 1})
		}
		if cap(bounded.Intervals) != limit || bounded.Grain == 0 || len(plain.Intervals) != steps {
			t.Fatalf("seed %d: room for %d intervals, with a limit of %d", seed, cap(bounded.Intervals), limit)
		}
		rest, from := plain.Intervals, int64(0)
		for _, got := range bounded.Intervals {
			want := rest[0]
			for rest = rest[1:]; want.End < got.End; rest = rest[1:] {
				want.absorb(rest[0])
			}
			if got != want || got.Label.Merged && got.End-from > bounded.Grain {
				t.Fatalf("seed %d: got %+v after %d, want %+v", seed, got, from, want)
			}
			from = got.End
		}
		if len(rest) > 0 || math.Abs(float64(bounded.sum.Compute)/1e9-compute) > 1e-6 {
			t.Fatalf("seed %d: %d intervals are missing, and the sums are %+v", seed, len(rest), bounded.sum)
		}
	}
}

func TestRecordingAllocatesNothing(t *testing.T) {
	timeline, round := NewTimeline(16), 0
	allocations := testing.AllocsPerRun(1, func() {
		for range 1000 {
			round++
			timeline.Add(float64(round), float64(round)/2, 0, Label{})
			timeline.Move(Move{Round: round, Items: 1})
		}
	})
	if allocations > 0 || len(timeline.Moves)+timeline.MovesOmitted != round {
		t.Errorf("%v allocations, and %d moves omitted", allocations, timeline.MovesOmitted)
	}
}

func TestClocksAreAlignedDespiteWrongTimesOfDayAndDrift(t *testing.T) {
	const latency = 50e-6
	remote := func(own float64) float64 { return 7 + own*(1+40e-6) }
	measure := func(own float64) (o Offset) {
		for _, delays := range [][2]float64{{3e-3, 0}, {0, 2e-3}, {1e-3, 1e-3}} {
			read := own + latency + delays[0]
			received := read + latency + delays[1]
			o.Add(own, remote(read), received)
			own = received
		}
		return o
	}
	clock := align(measure(0), measure(1000), -3600)
	for _, own := range []float64{0, 400, 1000} {
		if miss := float64(clock.apply(nanoseconds(own)))/1e9 - remote(own); math.Abs(miss) > 1.1*latency {
			t.Errorf("at %v s the clock is %v s off", own, miss)
		}
	}
	if exact := align(Offset{}, measure(0), 7); exact.offset != 7 || exact.uncertainty > 1.1*latency {
		t.Errorf("a right time of day gives %+v", exact)
	}
}
