package sim

import (
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/sched/internal/measure"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// cluster is a scenario that is being simulated.
type cluster struct {
	Scenario
	costs *costs
	ranks []rank
	queue eventQueue

	rounds []float64
	now    float64 // This is when the latest round ended.
	moved  int

	steady steadyState
}

func newCluster(s Scenario) (*cluster, error) {
	p := s.Platform
	c := &cluster{Scenario: s, costs: newCosts(s.Workload, s.Seed)}
	var places []protocol.Rank
	for number, g := range p.ranks() {
		c.ranks = append(c.ranks, rank{cluster: c, number: number, site: g.Site, speed: g.Speed})
		places = append(places, protocol.Rank{Site: g.Site, Weight: 1})
	}
	for _, slow := range p.Slow {
		c.ranks[slow.Rank].slow = append(c.ranks[slow.Rank].slow, slow)
	}
	layout, err := protocol.NewLayout(s.protocol(), places)
	if err != nil {
		return nil, err
	}
	for i := range c.ranks {
		r := &c.ranks[i]
		r.node = protocol.NewNode(layout.Position(i), r, r)
	}
	c.ranks[0].node.Pool().MessageSeconds = p.Message
	return c, nil
}

func (c *cluster) run() error {
	for i := range c.ranks {
		if err := c.ranks[i].node.Start(0, nil); err != nil {
			return err
		}
	}
	for len(c.rounds) < c.Workload.Rounds && !c.steady.reached() {
		switch {
		case len(c.queue.events) == 0:
			return fmt.Errorf("the simulated job hangs in round %d", len(c.rounds)+1)
		case c.queue.added > maxEvents:
			return fmt.Errorf("the simulation ran out of events in round %d; %w", len(c.rounds)+1, errTooLarge)
		}
		e := c.queue.pop()
		if err := c.ranks[e.to].handle(e); err != nil {
			return err
		}
	}
	return nil
}

// size is close to the number of bytes on the wire.
func (c *cluster) size(m *protocol.Message) int {
	size := 8 + 5*len(m.Spans) + 8*len(m.Seconds)
	if m.Kind == protocol.Request || m.Kind == protocol.Verdict || m.Kind == protocol.Vote {
		size += c.Workload.ResultBytes
	}
	return size
}

func (c *cluster) endRound(now float64) {
	c.rounds, c.now = append(c.rounds, now-c.now), now
	if c.steady.enabled {
		c.steady.endRound(c.rounds)
	}
}

func (c *cluster) result() *Result {
	result := &Result{
		Sequential: c.costs.sequential(), Worthwhile: c.ranks[0].node.Pool().Advice(), Moved: c.moved,
		Extrapolated: c.Workload.Rounds - len(c.rounds), Rounds: c.rounds,
	}
	if result.Extrapolated > 0 {
		mean := measure.Sum(c.rounds[len(c.rounds)-steadyRounds:]) / steadyRounds
		result.Rounds = append(c.rounds, slices.Repeat([]float64{mean}, result.Extrapolated)...)
	}
	var computes []float64
	for i := range c.ranks {
		if r := &c.ranks[i]; i > 0 || c.MasterWorks {
			computes = append(computes, r.computeThrough(c.Workload.Rounds))
		}
	}
	result.Workers, result.Seconds = len(computes), measure.Sum(result.Rounds)
	result.Speedup = result.Sequential / result.Seconds
	result.Efficiency = result.Speedup / float64(result.Workers)
	result.Imbalance = slices.Max(computes) * float64(result.Workers) / measure.Sum(computes)
	return result
}
