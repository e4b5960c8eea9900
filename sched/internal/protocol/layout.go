package protocol

import (
	"cmp"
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
	// Retire shrinks the pool, or grows it again, to the number of workers worth using.
	Retire bool
	// Flat keeps the auto topology to one master, as a pool whose size is set from outside needs.
	Flat bool
}

func (c Config) autoPolicy() bool { return cmp.Or(c.Sched.Policy, "auto") == "auto" }

// Check reports what is wrong with the configuration.
func (c Config) Check() error {
	t, known := topologies[c.Topology]
	switch {
	case !known:
		return fmt.Errorf("unknown topology %q: choose auto, master, tree, elect or space", c.Topology)
	case c.PointToPoint && !t.elastic:
		return fmt.Errorf("the %s topology cannot lose or gain workers: use the auto or master topology", c.Topology)
	case c.Retire && !t.retires:
		return fmt.Errorf("the %s topology cannot retire workers: use the auto or master topology", c.Topology)
	}
	_, err := sched.NewDealer(c.Sched)
	return err
}

// Rank is what the layout knows of one rank.
type Rank struct {
	Site, Host string
	Weight     float64
	// Absent says that nothing is known of it yet, so it can be nobody's master.
	Absent bool
}

// Layout says who answers to whom. Only rank 0 needs it: every other rank is told its Position.
type Layout struct {
	config   Config
	ranks    []Rank
	parents  []int
	children map[int][]int
	// oneSite says that no link between two ranks is slow.
	oneSite bool
}

// NewLayout arranges the ranks as the topology wants them.
func NewLayout(config Config, ranks []Rank) (*Layout, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	l := &Layout{config: config, ranks: ranks, children: map[int][]int{}, oneSite: true}
	l.parents = topologies[config.Topology].parents(config, ranks)
	for rank := 1; rank < len(ranks); rank++ {
		l.children[l.parents[rank]] = append(l.children[l.parents[rank]], rank)
		l.oneSite = l.oneSite && (ranks[rank].Absent || ranks[rank].Site == ranks[0].Site)
	}
	return l, nil
}

// Subtree is a rank with all that answer to it.
type Subtree struct {
	Rank, Workers int
	Weight        float64
}

// Position is a rank's own part of the layout.
type Position struct {
	Config `json:"-"`
	Subtree
	Ranks int
	// Own is the weight of the rank alone.
	Own float64
	// Ancestors has the rank's master first, and rank 0 last.
	Ancestors []int
	Children  []Subtree
	// Nested says that the layout has sub-masters.
	Nested bool
	// SiteMaster says that bounds go no higher than this rank, as the link above it is slow or there is none.
	// AboveSites marks a rank 0 whose children are such ranks.
	SiteMaster, AboveSites bool
	// BelowSite marks a rank that has such a rank above it, other than rank 0.
	BelowSite bool
	// Oversubscribed says that some workers share processors, so that their times mean little.
	Oversubscribed bool
}

// Position puts a rank that has joined since the layout was made under rank 0.
func (l *Layout) Position(rank int) Position {
	p := Position{Config: l.config, Ranks: len(l.ranks), Nested: len(l.children) > 1}
	if rank >= len(l.ranks) {
		p.Subtree, p.Ancestors = Subtree{rank, 1, 1}, []int{0}
		return p
	}
	p.Subtree, p.Own = l.subtree(rank), l.ranks[rank].Weight
	for above := rank; above != 0; above = l.parents[above] {
		p.Ancestors = append(p.Ancestors, l.parents[above])
	}
	for _, child := range l.children[rank] {
		p.Children = append(p.Children, l.subtree(child))
	}
	p.SiteMaster = rank == 0
	if p.Nested && !l.oneSite {
		p.SiteMaster, p.AboveSites, p.BelowSite = len(p.Ancestors) == 1, rank == 0, len(p.Ancestors) > 1
	}
	return p
}

func (l *Layout) subtree(rank int) Subtree {
	s := Subtree{rank, 1, l.ranks[rank].Weight}
	for _, child := range l.children[rank] {
		below := l.subtree(child)
		s.Workers, s.Weight = s.Workers+below.Workers, s.Weight+below.Weight
	}
	return s
}

// policy is the one by which a master deals. Between sites that is always auto, as the other policies
// do not expect workers that differ as much as sites do.
func (p Position) policy(master int) sched.Config {
	if master == 0 && p.Nested && !p.autoPolicy() {
		return sched.Config{}
	}
	return p.Sched
}
