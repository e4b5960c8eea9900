package protocol

import (
	"fmt"

	"github.com/gridboost/gridboost/sched"
)

// Config is the same on all ranks.
type Config struct {
	Sched    sched.Config
	Topology Topology
	// MasterWorks gives rank 0 items too. A sub-master always has some.
	MasterWorks bool
	// PointToPoint sends verdicts to each worker. Only then may workers be lost or admitted.
	PointToPoint bool
	// Retire shrinks the pool to the number of workers worth using.
	Retire bool
}

// Check reports what is wrong with the configuration.
func (c Config) Check() error {
	t, known := topologies[c.Topology]
	switch {
	case !known:
		return fmt.Errorf("unknown topology %q: choose master, tree, elect or space", c.Topology)
	case c.PointToPoint && !t.elastic:
		return fmt.Errorf("the %s topology cannot lose or gain workers: use the master topology", c.Topology)
	case c.Retire && !t.oneMaster:
		return fmt.Errorf("the %s topology cannot retire workers: use the master topology", c.Topology)
	}
	_, err := sched.NewDealer(c.Sched)
	return err
}

// Rank is what the layout knows of one rank.
type Rank struct {
	Site   string
	Weight float64
}

// Layout says who answers to whom.
type Layout struct {
	Config
	ranks   []Rank
	parents []int
	// children leaves out the worker on the master's own rank.
	children map[int][]int
}

// NewLayout arranges the ranks as the topology wants them.
func NewLayout(config Config, ranks []Rank) (*Layout, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	l := &Layout{Config: config, ranks: ranks, children: map[int][]int{}}
	l.parents = topologies[config.Topology].parents(ranks)
	for rank := 1; rank < len(ranks); rank++ {
		l.children[l.parents[rank]] = append(l.children[l.parents[rank]], rank)
	}
	return l, nil
}

// parent is rank 0 for a rank that has joined since the layout was made.
func (l *Layout) parent(rank int) int {
	if rank >= len(l.parents) {
		return 0
	}
	return l.parents[rank]
}

// weight is that of a rank with all that answer to it.
func (l *Layout) weight(rank int) float64 {
	weight := l.ranks[rank].Weight
	for _, child := range l.children[rank] {
		weight += l.weight(child)
	}
	return weight
}

// policy is the one by which a master deals. Between sites that is always auto, as the other policies
// do not expect workers that differ as much as sites do.
func (l *Layout) policy(master int) sched.Config {
	if master == 0 && len(l.children) > 1 {
		return sched.Config{}
	}
	return l.Sched
}
