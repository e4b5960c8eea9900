package protocol

import "slices"

// Node is the Machine of a job in rounds. Every rank has a worker. Rank 0 is also the root,
// and a rank that others answer to is also a sub-master.
type Node struct {
	*Endpoint
	worker    *worker
	processor *processor
	// uplink is the worker that answers to another rank. It is nil on rank 0.
	uplink    *worker
	master    *master
	root      *root
	submaster *submaster
}

// NewNode returns the node of a rank. A rank beyond the layout must be admitted by rank 0.
func NewNode(p Position, state State, effects Effects) *Node {
	n := new(Node)
	n.Endpoint = NewEndpoint(p, state, effects, n.dispatch)
	n.processor = &processor{Endpoint: n.Endpoint}
	n.worker = &worker{Endpoint: n.Endpoint, parent: p.Rank, executor: n.processor}
	switch {
	case p.Rank == 0:
		n.master = newMaster(n.Endpoint)
		n.root, n.master.collecting = &root{master: n.master}, true
	case len(p.Children) > 0:
		n.master = newMaster(n.Endpoint)
		n.uplink = &worker{Endpoint: n.Endpoint, parent: p.Ancestors[0]}
		n.submaster = &submaster{master: n.master, uplink: n.uplink, own: n.worker}
		n.uplink.executor = n.submaster
	default:
		n.uplink, n.worker.parent, n.processor.applies = n.worker, p.Ancestors[0], true
	}
	n.processor.worker, n.processor.itemized = n.worker, p.policy(n.worker.parent).Itemized()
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
		n.uplink.begin(len(log))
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
	if err := n.processor.worked(result, seconds); err != nil {
		return err
	}
	return n.settle()
}

// Lose implements Machine.
func (n *Node) Lose(now float64, rank int) error {
	if n.Now = now; n.uplink != nil && rank == n.uplink.parent {
		n.uplink.climb()
	} else if n.master != nil {
		n.master.lose(rank)
	}
	return n.settle()
}

// Admit implements Machine.
func (n *Node) Admit(now float64, rank int, weight float64) error {
	n.Now = now
	n.master.admit(Subtree{rank, 1, weight})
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
	switch m.Kind {
	case Ready, Request:
		return n.master.handle(from, m)
	case Offer:
		return n.master.takeOffer(from, m)
	case Join:
		n.master.admit(Subtree{from, m.Workers, m.Work})
		return nil
	case Leave:
		n.master.lose(from)
		return nil
	}
	switch {
	case from == n.rank:
		return n.worker.handle(m)
	case from != n.uplink.parent: // A sub-master that this rank has left may still speak.
		return nil
	case m.Kind != Bound:
		return n.uplink.handle(m)
	case n.master != nil:
		return n.master.takeBound(m)
	case m.Round == n.worker.round:
		n.worker.bound = m.Result
	}
	return nil
}

func (n *Node) settle() error {
	return n.Settle(func() (bool, error) {
		switch {
		case n.processor.due:
			return true, n.processor.worked(nil, nil)
		case n.root != nil:
			return n.root.concludeIfDue()
		case n.submaster != nil:
			return n.submaster.answerIfDue()
		}
		return false, nil
	})
}
