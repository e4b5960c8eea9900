package protocol

import (
	"errors"
	"fmt"

	"github.com/gridboost/gridboost/sched"
)

// Topology says who picks a round's result.
type Topology string

const (
	// Master has rank 0 merge all results and broadcast the outcome.
	Master Topology = "master"
	// Tree has a sub-master at each site, so that one message a round crosses each slow link each way.
	Tree Topology = "tree"
	// Elect freezes the placement once the items are dealt, and merges by an all-reduce.
	Elect Topology = "elect"
	// Space passes everything through a shared space of tuples, served by rank 0.
	Space Topology = "space"
)

func (t Topology) hasOneMaster() bool { return t == Master || t == Space }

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
	switch c.Topology {
	case Master:
	case Tree, Elect, Space:
		if c.PointToPoint {
			return errors.New("the " + string(c.Topology) + " topology cannot lose or gain workers: use the master topology")
		}
	default:
		return fmt.Errorf("unknown topology %q: choose master, tree, elect or space", c.Topology)
	}
	if c.Retire && !c.Topology.hasOneMaster() {
		return errors.New("the " + string(c.Topology) + " topology cannot retire workers: use the master topology")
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
	ranks    []Rank
	parents  []int
	children map[int][]int // without the master's own rank
}

// NewLayout makes the lowest rank of each site its sub-master, if the topology has any.
func NewLayout(config Config, ranks []Rank) (*Layout, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	l := &Layout{Config: config, ranks: ranks, parents: make([]int, len(ranks)), children: map[int][]int{}}
	heads := map[string]int{}
	for rank := 1; rank < len(ranks); rank++ {
		if config.Topology == Tree {
			if l.parents[rank] = heads[ranks[rank].Site]; l.parents[rank] == 0 {
				heads[ranks[rank].Site] = rank
			}
		}
		l.children[l.parents[rank]] = append(l.children[l.parents[rank]], rank)
	}
	return l, nil
}

// weight is that of a rank with all that answer to it.
func (l *Layout) weight(rank int) float64 {
	weight := l.ranks[rank].Weight
	for _, child := range l.children[rank] {
		weight += l.weight(child)
	}
	return weight
}

// policy is the one by which a master deals. Between sites that is always auto: the others know
// nothing of workers as unequal as sites are.
func (l *Layout) policy(master int) sched.Config {
	if master == 0 && len(l.children) > 1 {
		return sched.Config{}
	}
	return l.Sched
}
