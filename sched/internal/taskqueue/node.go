// Package taskqueue runs a queue of tasks on rank 0, which results may add to. Node is its state machine,
// and Queue decides which tasks a worker gets.
//
// Invariants:
//   - Tasks travel in batches. A worker answers its batches in order, and each answer is accepted at most once.
//   - The batches of a worker that is given up go back into the queue, and its answers to them are ignored.
//   - Nobody waits at the end of a round, and batches outlast it. Rounds only mark time, for checkpoints and records.
package taskqueue

import (
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/measure"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// State is the job that a Node drives. No method calls back into the Node.
type State interface {
	protocol.State
	// SetWorkers names the workers that may be given tasks from now on. Their IDs are ranks.
	SetWorkers(workers []sched.Worker)
	// Waiting is the number of tasks that no worker has.
	Waiting() int
	// Take makes a batch of tasks for a rank, of which the policy would give it so many.
	Take(rank, size int) (batch []byte, tasks int)
	// Accept takes the result of the rank's oldest batch.
	Accept(rank int, result []byte, seconds float64) error
	// Requeue puts the rank's batches back into the queue.
	Requeue(rank int)
	// Verdict returns the result that ends the round, if it is time for that.
	Verdict() (result []byte, due bool, err error)
	// SetBatch gives a worker the batch that its next Work is for.
	SetBatch(batch []byte)
}

// Node is the protocol.Machine of a task queue. Every rank is a worker, and rank 0 is also the master.
type Node struct {
	*protocol.Endpoint
	state   State
	effects protocol.Effects

	// pool and dealer are nil on all ranks but 0.
	pool   *protocol.Pool
	dealer *sched.Dealer

	epoch, round int
	busy         bool
	inbox        protocol.Inbox
}

// NewNode returns the node of a rank, in a layout with one master.
func NewNode(p protocol.Position, state State, effects protocol.Effects) *Node {
	n := &Node{state: state, effects: effects}
	if n.Endpoint = protocol.NewEndpoint(p, state, effects, n.dispatch); p.Rank == 0 {
		n.pool = protocol.NewPool(n.Endpoint)
		n.dealer, _ = sched.NewDealer(p.Sched) // NewLayout has checked the policy.
	}
	return n
}

// Start implements protocol.Machine.
func (n *Node) Start(now float64, log [][]byte) error {
	if n.Now, n.round = now, len(log); n.Done() {
		return nil
	}
	if n.pool != nil {
		n.pool.Log = slices.Clone(log)
		n.pool.Fill(true)
		n.poolChanged()
	}
	n.Send(0, protocol.Message{Kind: protocol.Ready})
	n.Begin(n.round)
	return n.Settle(n.endRoundIfDue)
}

// Receive implements protocol.Machine.
func (n *Node) Receive(now float64, from int, m protocol.Message) error {
	n.Now = now
	if err := n.Route(from, m); err != nil {
		return err
	}
	return n.Settle(n.endRoundIfDue)
}

// Worked implements protocol.Machine.
func (n *Node) Worked(now float64, result []byte, seconds []float64) error {
	n.Now, n.busy = now, false
	n.Send(0, protocol.Message{Kind: protocol.Request, Epoch: n.epoch, Result: result, Seconds: seconds})
	if err := n.proceed(); err != nil {
		return err
	}
	return n.Settle(n.endRoundIfDue)
}

// Lose implements protocol.Machine.
func (n *Node) Lose(now float64, rank int) error {
	if n.Now = now; n.pool.Lose(rank) != nil {
		n.state.Requeue(rank)
		n.poolChanged()
	}
	return n.Settle(n.endRoundIfDue)
}

// Admit implements protocol.Machine.
func (n *Node) Admit(now float64, rank int, weight float64) error {
	if n.Now = now; n.pool.Admit(protocol.Subtree{Rank: rank, Workers: 1, Weight: weight}) {
		n.poolChanged()
	}
	return n.Settle(n.endRoundIfDue)
}

// Pool implements protocol.Machine.
func (n *Node) Pool() *protocol.Pool { return n.pool }

// Done implements protocol.Machine.
func (n *Node) Done() bool { return n.state.Plan().Done }

// Round implements protocol.Machine.
func (n *Node) Round() int { return n.round }

// Held implements protocol.Machine. Tasks leave nothing behind.
func (n *Node) Held() int { return 0 }

func (n *Node) dispatch(from int, m protocol.Message) error {
	if m.Kind != protocol.Ready && m.Kind != protocol.Request {
		n.inbox = append(n.inbox, m)
		return n.proceed()
	}
	c := n.pool.Sender(from, m)
	if c != nil && m.Kind == protocol.Request {
		n.dealer.Observe(n.pool.Close(c, m.Seconds))
		if err := n.state.Accept(from, m.Result, measure.Sum(m.Seconds)); err != nil {
			return err
		}
	}
	n.offer()
	return nil
}

// proceed is the worker's side. On rank 0 the master applies the verdicts.
func (n *Node) proceed() (err error) {
	for !n.busy && err == nil {
		switch m, found := n.inbox.Next(n.round); {
		case !found:
			return nil
		case m.Kind == protocol.Admit && m.Epoch > n.epoch:
			for n.epoch = m.Epoch; n.round < len(m.Log) && err == nil; {
				err = n.apply(m.Log[n.round])
			}
			n.Send(0, protocol.Message{Kind: protocol.Ready, Epoch: n.epoch})
		case m.Kind == protocol.Verdict && m.Round == n.round:
			err = n.apply(m.Result)
		case m.Kind == protocol.Assign && m.Epoch == n.epoch && !n.Done():
			n.busy = true
			n.state.SetBatch(m.Result)
			n.effects.Work(m.Spans, false)
		}
	}
	return err
}

func (n *Node) apply(result []byte) error {
	n.round++
	return n.Apply(result)
}

func (n *Node) endRoundIfDue() (ended bool, err error) {
	if n.pool == nil || n.Done() {
		return false, nil
	}
	result, due, err := n.state.Verdict()
	if !due || err != nil {
		return false, err
	}
	n.pool.EndRound(n.state.Plan())
	n.pool.Announce(protocol.Message{Kind: protocol.Verdict, Round: n.round, Result: result})
	if err = n.apply(result); err == nil && !n.Done() {
		n.poolChanged()
	}
	return true, err
}

func (n *Node) poolChanged() {
	workers := n.pool.Workers()
	for i, w := range workers {
		workers[i].ID = n.pool.Children[w.ID].Rank
	}
	n.state.SetWorkers(workers)
	n.dealer.Drop()
	n.offer()
}

// offer gives tasks to all who have room, as one result may have made work for many.
func (n *Node) offer() {
	// Asking for one worker may set tasks aside for another who was asked before.
	for before := -1; before < 0 || n.pool.Open == 0 && n.state.Waiting() != before; {
		before = n.state.Waiting()
		for depth := 1; depth <= n.dealer.Ahead() && !n.Done(); depth++ {
			for _, c := range n.pool.Children {
				if c.Wants(depth) && n.state.Waiting() > 0 {
					n.assign(c)
				}
			}
		}
	}
}

func (n *Node) assign(c *protocol.Child) {
	// The dealer only counts the tasks. Its policy starts afresh whenever their number has changed.
	if waiting := n.state.Waiting(); waiting != n.dealer.Left() {
		n.dealer.Drop()
		n.dealer.Begin(sched.Spans{{To: waiting}}, n.pool.Workers())
	}
	if batch, tasks := n.state.Take(c.Rank, max(1, n.dealer.Next(c.Worker).Len())); tasks > 0 {
		n.pool.Assign(c, sched.Spans{{To: tasks}}, batch)
	}
}
