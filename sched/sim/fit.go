package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/measure"
	"github.com/gridboost/gridboost/sched/internal/slowdown"
)

// Fit describes the platform and the workload of a real run over kept items, which had these
// slowdowns. Workers of one host count as equal, since what sets them apart in one run is noise.
// A record has no latencies, so they are those of the reference platform.
func Fit(run *farm.Record, slow []farm.Slowdown) (Platform, Workload, error) {
	if len(run.Rounds) < 2 {
		return Platform{}, Workload{}, errors.New("it takes at least 2 rounds to tell preparing from searching")
	}
	if len(run.Lost) > 0 {
		return Platform{}, Workload{}, errors.New("the run lost workers, so some of its work is not on record")
	}
	w := Workload{Rounds: len(run.Rounds)}
	times := make([][]float64, len(run.Workers)) // These leave out the slowdowns.
	serial := slices.Clone(run.Rounds)
	for i, worker := range run.Workers {
		if run.Resumed < 0 || len(worker.RoundCompute) < run.Resumed+w.Rounds {
			err := fmt.Errorf(`rank %d: "round_compute_s" does not cover all rounds`, worker.Rank)
			return Platform{}, Workload{}, err
		}
		for round, seconds := range worker.RoundCompute[run.Resumed:][:w.Rounds] {
			times[i] = append(times[i], float64(seconds)/slowdown.Factor(slow, worker.Rank, run.Resumed+round+1))
			serial[round] = min(serial[round], run.Rounds[round]-float64(seconds))
		}
		w.Items += worker.Items
	}
	p, speeds := fitPlatform(run, slow, times)
	rounds := make([]float64, w.Rounds)
	for i := range times {
		for round, seconds := range times[i] {
			rounds[round] += seconds * speeds[run.Workers[i].Host]
		}
	}
	w.Round = measure.Sum(rounds[1:]) / float64(w.Rounds-1)
	w.Prepare = max(0, rounds[0]-w.Round)
	rounds[0] -= w.Prepare
	for _, seconds := range rounds {
		w.RoundCosts = append(w.RoundCosts, max(leastCost, seconds/w.Round))
	}
	w.Apply = max(0, median(serial[1:])-2*p.Latency-4*p.Message) // The simulation adds a message each way.
	if err := w.check(); err != nil {
		return p, w, fmt.Errorf("its times make no workload: %w", err)
	}
	return p, w, p.check()
}

// fitPlatform also returns each host's speed.
func fitPlatform(run *farm.Record, slow []farm.Slowdown, times [][]float64) (Platform, map[string]float64) {
	// Only the last rounds are known to be of the items that a worker held at the end.
	const lastRounds = 9
	items, seconds := map[string]float64{}, map[string]float64{}
	var allItems, allSeconds float64
	for i, w := range run.Workers {
		typical := median(times[i][max(1, len(times[i])-lastRounds):])
		items[w.Host], seconds[w.Host] = items[w.Host]+float64(w.Items), seconds[w.Host]+typical
		allItems, allSeconds = allItems+float64(w.Items), allSeconds+typical
	}
	p, speeds := ReferencePlatform(0), map[string]float64{}
	p.Groups, p.MasterSite, p.Slow = nil, run.Master.Site, slow
	if run.Message > 0 {
		p.Message = run.Message
	}
	for _, w := range run.Workers {
		if speeds[w.Host] = 1; items[w.Host] > 0 && seconds[w.Host] > 0 {
			speeds[w.Host] = items[w.Host] / seconds[w.Host] * allSeconds / allItems
		}
		if w.Rank > 0 || len(run.Workers) == 1 {
			p.Groups = append(p.Groups, Group{Site: w.Site, Workers: 1, Speed: speeds[w.Host]})
		}
	}
	return p, speeds
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
