// Package sim runs the real master and workers in virtual time, on a platform and a workload that
// are only described. Describe them by hand, start from [ReferencePlatform] and [ReferenceWorkload],
// or [Fit] them to the record of a real run; then [Run] a [Scenario].
//
// On one kind of processor, the same scenario always gives the same result.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// Scenario is a job and the way to run it. The settings mean what they do in farm.Config.
type Scenario struct {
	Platform    Platform
	Workload    Workload
	Sched       sched.Config
	Topology    farm.Topology
	MasterWorks bool
	Retire      bool
	// Extrapolate lets even a small job without noise stop once its rounds are steady, as a large one does.
	Extrapolate bool
	// Seed chooses the noise, the items' costs and the errors of prediction.
	Seed uint64
}

// Result is the outcome of a simulation. Its times are virtual seconds.
type Result struct {
	// Speedup is Sequential over Seconds, and Efficiency that over Workers.
	Speedup    float64 `json:"speedup"`
	Efficiency float64 `json:"efficiency"`
	// Imbalance is the largest compute time over the mean.
	Imbalance float64 `json:"imbalance"`
	Seconds   float64 `json:"seconds"`
	// Sequential is the time on one worker of speed 1, without messages.
	Sequential float64 `json:"sequential_s"`
	// Workers counts the master if it works.
	Workers int `json:"workers"`
	// Worthwhile is the number of workers worth using, or zero if unknown.
	Worthwhile int `json:"worthwhile_workers,omitempty"`
	// Moved counts the kept items that moved to another worker.
	Moved int `json:"moved_items"`
	// Extrapolated counts the last rounds that were not simulated, and repeat the steady ones before them.
	Extrapolated int       `json:"extrapolated_rounds"`
	Rounds       []float64 `json:"rounds_s"`
}

// Run simulates the scenario. Its errors are all faults of the scenario.
func Run(s Scenario) (*Result, error) {
	if err := cmp.Or(s.Platform.check(), s.Workload.check(), s.protocol().Check()); err != nil {
		return nil, err
	}
	rounds := s.Workload.Rounds
	mayExtrapolate := (s.Extrapolate || s.events(rounds) > fewEvents) && s.noiseless()
	if mayExtrapolate {
		rounds = min(rounds, s.lastChange()+steadyRounds+1)
	}
	if events := s.events(rounds); events > maxEvents {
		return nil, fmt.Errorf("the simulation would take about %.2g events, and %w", events, errTooLarge)
	}
	c, err := newCluster(s)
	if err != nil {
		return nil, err
	}
	if mayExtrapolate {
		c.steady = newSteadyState(s)
	}
	if err := c.run(); err != nil {
		return nil, err
	}
	return c.result(), nil
}

func (s Scenario) protocol() protocol.Config {
	topology := cmp.Or(s.Topology, farm.Master)
	return protocol.Config{Sched: s.Sched, Topology: topology, MasterWorks: s.MasterWorks, Retire: s.Retire}
}

const (
	fewEvents = 2e6 // So many events take about a second.
	maxEvents = 4e7
)

var errTooLarge = errors.New("the limit is 40 million: use larger chunks, or fewer workers, items or rounds")

// events estimates the work of simulating so many rounds.
func (s Scenario) events(rounds int) float64 {
	workers, items := float64(s.Platform.Workers()), float64(s.Workload.Items)
	chunks := min(items/float64(max(s.Sched.Chunk, 1)), 16*workers)
	switch policy := s.Sched.Policy; {
	case policy == "static":
		chunks = workers
	case policy == "ss" || s.Sched.Chunk > 0 && (policy == "adaptive" || s.Sched.Itemized()):
		chunks = items / float64(max(s.Sched.Chunk, 1))
	}
	deal, round := 3*chunks, 3*workers
	switch {
	case s.Workload.Kind == Queries:
		round = workers + deal
	case s.Topology == farm.Elect:
		round = workers * (1 + math.Log2(workers))
	case s.Sched.Itemized():
		round += chunks
	}
	return deal + float64(rounds)*round
}

// noiseless reports whether nothing but slowdowns sets one round apart from the next.
func (s Scenario) noiseless() bool {
	return s.Platform.Noise == 0 && s.Workload.RoundSpread == 0 && s.Workload.PredictionError == 0
}

// lastChange is the round from which speeds and costs stay as they are.
func (s Scenario) lastChange() int {
	last := len(s.Workload.RoundCosts) + 1
	for _, slow := range s.Platform.Slow {
		if slow.From <= s.Workload.Rounds {
			last = max(last, slow.From)
		}
	}
	return last
}
