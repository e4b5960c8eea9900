package protocol

import "slices"

// Node is the Machine of a job in rounds. Every rank has a worker. Rank 0 is also the root,
// and a rank that others answer to is also a sub-master.
type Node struct {
	*Endpoint
	worker    *worker
	master    *master
	root      *root
	submaster *submaster
}

// NewNode returns the node of a rank. A rank beyond the layout must be admitted by rank 0.
func NewNode(l *Layout, rank int, state State, effects Effects) *Node {
	n := new(Node)
	n.Endpoint = NewEndpoint(l, rank, state, effects, n.dispatch)
	parent := l.parent(rank)
	switch {
	case rank == 0:
		n.master = newMaster(l, n.Endpoint)
		n.root = &root{master: n.master}
	case len(l.children[rank]) > 0:
		n.master = newMaster(l, n.Endpoint)
		n.submaster = &submaster{master: n.master}
		n.submaster.uplink = &worker{Endpoint: n.Endpoint, parent: parent, executor: n.submaster}
		parent = rank
	}
	own := &processor{Endpoint: n.Endpoint, itemized: l.policy(parent).Itemized(), applies: parent != rank}
	n.worker = &worker{Endpoint: n.Endpoint, parent: parent, executor: own}
	return n
}

// Start implements Machine.
func (n *Node) Start(now float64, log [][]byte) error {
	if n.Now = now; n.master != nil {
		n.master.Log = slices.Clone(log)
		n.master.Fill(true)
	}
	if n.root != nil {
		n.root.next()
	} else if n.submaster != nil {
		n.submaster.begin(n.state.Plan())
		n.submaster.uplink.begin(len(log))
	}
	n.worker.begin(len(log))
	n.Begin(len(log))
	return n.settle()
}

// Receive implements Machine.
func (n *Node) Receive(now float64, from int, m Message) error {
	n.Now = now
	if err := n.Route(from, m); err != nil {
		return err
	}
	return n.settle()
}

// Worked implements Machine.
func (n *Node) Worked(now float64, result []byte, seconds []float64) error {
	n.Now = now
	if err := n.worker.finish(result, seconds); err != nil {
		return err
	}
	return n.settle()
}

// Lose implements Machine.
func (n *Node) Lose(now float64, rank int) error {
	n.Now = now
	n.master.lose(rank)
	return n.settle()
}

// Admit implements Machine.
func (n *Node) Admit(now float64, rank int, weight float64) error {
	if n.Now = now; n.master.Admit(rank, weight) {
		n.master.deal(nil)
	}
	return n.settle()
}

// Pool implements Machine.
func (n *Node) Pool() *Pool {
	if n.master == nil {
		return nil
	}
	return n.master.Pool
}

// Done implements Machine.
func (n *Node) Done() bool { return n.worker.plan.Done }

// Round implements Machine.
func (n *Node) Round() int { return n.worker.round }

// Held implements Machine.
func (n *Node) Held() int { return n.worker.held.Len() }

// dispatch hands a message to the machine that it is for.
func (n *Node) dispatch(from int, m Message) error {
	if m.Kind == Vote { // The router passes on only an election's outcome.
		if m.Kind = Verdict; n.root != nil {
			return n.root.accept(m)
		}
	}
	switch {
	case m.Kind == Ready || m.Kind == Request:
		return n.master.handle(from, m)
	case n.submaster != nil && from != n.rank:
		return n.submaster.uplink.handle(m)
	}
	return n.worker.handle(m)
}

func (n *Node) settle() error {
	return n.Settle(func() (bool, error) {
		switch {
		case n.root != nil:
			return n.root.concludeIfDue()
		case n.submaster != nil:
			return n.submaster.answerIfDue()
		}
		return false, nil
	})
}
