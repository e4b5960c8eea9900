package protocol

// Topology says who picks a round's result.
type Topology string

const (
	// Auto nests masters as deeply as the workers, hosts and sites call for. Workers merge their own
	// results before they send them, and share bounds within a round.
	Auto Topology = "auto"
	// Master has rank 0 merge all results and broadcast the outcome.
	Master Topology = "master"
	// Tree has a sub-master at each site, so that one message a round crosses each slow link each way.
	Tree Topology = "tree"
	// Elect freezes the placement once the items are dealt, and merges by an all-reduce.
	Elect Topology = "elect"
	// Space passes everything through a shared space of tuples, served by rank 0.
	Space Topology = "space"
)

// topologies has what is known of each topology before a job starts.
var topologies = map[Topology]struct {
	// parents returns the master of each rank.
	parents func(config Config, ranks []Rank) []int
	router  func(e *Endpoint) router
	// elastic says that workers may be lost or admitted, and retires that the pool can shrink to a given size.
	elastic, retires bool
}{
	Auto:   {parents: inLevels, router: newLevels, elastic: true, retires: true},
	Master: {parents: underRankZero, router: newStar, elastic: true, retires: true},
	Tree:   {parents: bySite, router: newTree},
	Elect:  {parents: underRankZero, router: newElection},
	Space:  {parents: underRankZero, router: newSpace, retires: true},
}

// router carries the messages of one rank in one topology.
type router interface {
	// start comes before the rank's first round.
	start(round int)
	// send carries a message to another rank.
	send(to int, m Message)
	// announce carries a master's verdict to all its workers on other ranks.
	announce(verdict Message, workers []*Child)
	// receive takes a message. Those that are not the router's own go to deliver.
	receive(from int, m Message) error
	// elects reports whether items stay where they were first dealt, and later rounds end by Votes.
	elects() bool
	// sharesBounds reports whether masters relay bounds within a round.
	sharesBounds() bool
	schedulerOf(m *master) scheduler
}

// tree sends every message straight to its receiver. The other routers embed it.
type tree struct{ *Endpoint }

func newTree(e *Endpoint) router { return tree{e} }

func (tree) start(int)                           {}
func (tree) elects() bool                        { return false }
func (tree) sharesBounds() bool                  { return false }
func (tree) schedulerOf(m *master) scheduler     { return byPolicy{m} }
func (t tree) send(to int, m Message)            { t.effects.Send(to, m) }
func (t tree) receive(from int, m Message) error { return t.deliver(from, m) }

func (t tree) announce(verdict Message, workers []*Child) {
	for _, c := range workers {
		if !c.lost && c.Rank != t.rank {
			t.send(c.Rank, verdict)
		}
	}
}

// bySite makes the lowest rank of each site its sub-master.
func bySite(_ Config, ranks []Rank) []int {
	parents, heads := make([]int, len(ranks)), map[string]int{}
	for rank := 1; rank < len(ranks); rank++ {
		if parents[rank] = heads[ranks[rank].Site]; parents[rank] == 0 {
			heads[ranks[rank].Site] = rank
		}
	}
	return parents
}

// star is the single master, which broadcasts its verdicts.
type star struct{ tree }

func newStar(e *Endpoint) router {
	if e.PointToPoint { // A broadcast would be lost with any rank that relays it.
		return tree{e}
	}
	return star{tree{e}}
}

func (s star) announce(verdict Message, _ []*Child) { s.effects.Broadcast(verdict) }

func underRankZero(_ Config, ranks []Rank) []int { return make([]int, len(ranks)) }
