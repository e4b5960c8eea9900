package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// kernels has each kernel's cost of preparing, in rounds.
var kernels = map[string]float64{"scan": 45, "pruning": 25}

func twoWorkers(preparation float64, rounds int, slow ...farm.Slowdown) Scenario {
	p := ReferencePlatform(2)
	p.Slow = slow
	return Scenario{Platform: p, Workload: Workload{Items: 134_736, Rounds: rounds, Round: 1, Prepare: preparation}}
}

func with(s Scenario, c sched.Config) Scenario {
	s.Sched = c
	return s
}

// lateOverIdeal compares the last 16 of 40 rounds with the ideal for workers of speeds 1 and 1/3.
func lateOverIdeal(r *Result) float64 { return measure.Sum(r.Rounds[24:40]) / 16 / 0.75 }

func TestAutoMovesItemsOffASlowWorker(t *testing.T) {
	for kernel, preparation := range kernels {
		for _, from := range []int{1, 10} {
			t.Run(fmt.Sprint(kernel, " from round ", from), func(t *testing.T) {
				s := twoWorkers(preparation, 40, farm.Slowdown{Rank: 2, Factor: 3, From: from})
				between(t, "static", lateOverIdeal(run(t, with(s, static))), 1.99, 2.01)
				between(t, "auto", lateOverIdeal(run(t, s)), 1, 1.01)
				// Noise alone costs about 0.56 times its spread, as a round waits for the slower worker.
				for noise, most := range map[float64]float64{0.1: 1.1, 0.25: 1.25} {
					s.Platform.Noise = noise
					var late []float64
					for s.Seed = range 50 {
						late = append(late, lateOverIdeal(run(t, s)))
					}
					between(t, fmt.Sprint("auto's mean under a noise of ", noise), measure.Sum(late)/50, 1, most)
				}
			})
		}
	}
}

func TestAutoMovesOnlyWhatPays(t *testing.T) {
	for _, test := range []struct {
		name   string
		rounds int
		slow   farm.Slowdown
		moves  bool
	}{
		{"a large difference just before the end", 40, farm.Slowdown{Rank: 2, Factor: 3, From: 30}, false},
		{"a small difference that lasts", 200, farm.Slowdown{Rank: 2, Factor: 1.3, From: 10}, true},
	} {
		s := twoWorkers(kernels["scan"], test.rounds, test.slow)
		if r := run(t, s); (r.Moved > 0) != test.moves || r.Seconds > 1.01*run(t, with(s, static)).Seconds {
			t.Errorf("%s: %d items moved in %g s", test.name, r.Moved, r.Seconds)
		}
	}
}

func TestOneLongRoundDoesNotMakeAMoveLookCheap(t *testing.T) {
	s := twoWorkers(kernels["scan"], 40, farm.Slowdown{Rank: 2, Factor: 3, From: 28})
	s.Workload.RoundCosts = append(slices.Repeat([]float64{1}, 32), 20)
	if r := run(t, s); r.Moved > 0 {
		t.Errorf("%d items moved", r.Moved)
	}
}

// noisyMachine has two equal workers on a busy machine: noise, passing slowdowns, and one very long round.
func noisyMachine(preparation float64, rounds int, seed uint64) Scenario {
	random, s := rand.New(rand.NewPCG(seed, 1)), twoWorkers(preparation, rounds)
	s.Seed, s.Platform.Noise = seed, 0.2+0.1*random.Float64()
	for from := 1 + random.IntN(20); from < rounds; from += random.IntN(30) {
		slow := farm.Slowdown{Rank: 1 + random.IntN(2), Factor: 1.3 + 0.2*random.Float64(), From: from}
		from += 10 + random.IntN(16)
		s.Platform.Slow = append(s.Platform.Slow, slow, farm.Slowdown{Rank: slow.Rank, Factor: 1, From: from})
	}
	s.Workload.RoundCosts = append(slices.Repeat([]float64{1}, 5+random.IntN(rounds-5)), 20)
	return s
}

func TestAutoDoesNotRebalanceForNoise(t *testing.T) {
	const seeds = 60
	for kernel, preparation := range kernels {
		for _, rounds := range []int{40, 100, 400} {
			var whole, later float64
			for seed := range uint64(seeds) {
				s := noisyMachine(preparation, rounds, seed)
				tuned, fixed := run(t, s), run(t, with(s, static))
				whole += tuned.Seconds / fixed.Seconds / seeds
				later += measure.Sum(tuned.Rounds[1:]) / measure.Sum(fixed.Rounds[1:]) / seeds
			}
			between(t, fmt.Sprint(kernel, ": auto over static after round 1 of ", rounds), later, 0.9, 1.03)
			between(t, fmt.Sprint(kernel, ": auto over static in ", rounds, " rounds"), whole, 0.9, 1.03)
		}
	}
}

func TestAutoBalancesASinglePass(t *testing.T) {
	for _, factor := range []float64{4.0 / 3, 2, 4, 8} {
		s := twoWorkers(0, 1, farm.Slowdown{Rank: 2, Factor: factor, From: 1})
		between(t, fmt.Sprint("a factor of ", factor), run(t, s).Rounds[0]*(1+1/factor), 1, 1.02)
	}
}
