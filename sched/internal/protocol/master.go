package protocol

import (
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/balance"
)

// master deals items to its children and merges their results. It is the same on rank 0 and on a sub-master.
//
// During a round, each item given to the master is in exactly one place: with the dealer, in a child's
// open chunk, or merged into the result. Between rounds, each kept item is held by one child or is in moves.
type master struct {
	*Pool
	dealer   *sched.Dealer
	balancer *balance.Balancer

	plan   Plan
	result []byte
	moves  []move
}

// move is kept items on their way to a new holder, or to the dealer if there is none.
type move struct {
	spans sched.Spans
	to    *Child
}

func newMaster(l *Layout, e *Endpoint) *master {
	dealer, _ := sched.NewDealer(l.policy(e.rank)) // NewLayout has checked the policy.
	return &master{Pool: NewPool(l, e), dealer: dealer, balancer: balance.New(l.policy(e.rank))}
}

// finished reports whether every item given to the master has been worked on.
func (m *master) finished() bool { return m.Open == 0 && m.dealer.Left() == 0 }

// begin starts a round. Children work on what they hold without being told.
func (m *master) begin(plan Plan) {
	continued, moves := continues(m.plan, plan), m.moves
	m.plan, m.result, m.moves = plan, nil, nil
	if !plan.Same {
		m.dealer.Forget()
	}
	for _, c := range m.Children {
		if c.seconds = nil; !continued {
			c.held = nil
		}
		if len(c.held) > 0 {
			c.chunks = append(c.chunks, chunk{spans: c.held, kept: true, since: m.Now})
			m.Open++
		}
	}
	if !continued {
		return
	}
	var unowned sched.Spans
	for _, mv := range moves {
		if mv.to == nil {
			unowned = append(unowned, mv.spans...)
		} else {
			m.assign(mv.to, mv.spans)
		}
	}
	if len(unowned) > 0 {
		m.deal(unowned)
	}
}

// deal adds items to the round, and starts the policy afresh with the present pool.
func (m *master) deal(items sched.Spans) {
	m.dealer.Begin(items, m.Workers())
	// Nobody gets a second chunk before everyone has a first.
	for depth := 1; depth <= m.dealer.Ahead(); depth++ {
		for _, c := range m.Children {
			m.feed(c, depth)
		}
	}
}

func (m *master) feed(c *Child, depth int) {
	for c.Wants(depth) {
		spans := m.dealer.Next(c.Worker)
		if len(spans) == 0 {
			return
		}
		m.assign(c, spans)
	}
}

func (m *master) assign(c *Child, spans sched.Spans) {
	if c.seconds = nil; m.plan.Keep {
		c.held = append(c.held, spans...)
	}
	m.Assign(c, spans, nil)
}

// handle takes a child's Ready or Request.
func (m *master) handle(from int, msg Message) (err error) {
	c := m.Sender(from, msg)
	if c == nil {
		return nil
	}
	if msg.Kind == Request {
		kept := c.chunks[0].kept
		if timing := m.Close(c, msg.Seconds); !kept {
			m.dealer.Observe(timing)
			m.balancer.Observe(timing)
		} else if len(c.chunks) == 0 {
			c.seconds = msg.Seconds
		}
	}
	m.feed(c, m.dealer.Ahead())
	m.result, err = Merge(m.state, m.result, msg.Result)
	return err
}

// lose gives a child up, and deals again what it has not answered for.
func (m *master) lose(rank int) {
	c := m.Lose(rank)
	if c == nil {
		return
	}
	var unanswered sched.Spans
	for _, open := range c.chunks {
		unanswered = append(unanswered, open.spans...)
	}
	// What it has answered for needs a new holder only in the next round.
	if answered, _ := c.held.Without(unanswered.Sorted()); len(answered) > 0 {
		m.moves = append(m.moves, move{spans: answered})
	}
	m.deal(unanswered)
}

// replan settles who holds what in the next round, and returns the items that change hands, in order.
func (m *master) replan() (given sched.Spans) {
	for _, c := range m.Children {
		if !c.active && len(c.held) > 0 {
			m.moves, given = append(m.moves, move{spans: c.held}), append(given, c.held...)
		}
	}
	if len(given) == 0 {
		waiting := slices.ContainsFunc(m.Children, func(c *Child) bool { return c.active && !c.ready })
		given = m.rebalance(m.newcomer && !waiting)
		m.newcomer = m.newcomer && waiting
	}
	given = given.Sorted()
	m.strip(given)
	return given
}

// rebalance plans the next round's moves, if they pay or if newcomers must get a share.
// It returns the items that their holders are to give up.
func (m *master) rebalance(newcomers bool) (given sched.Spans) {
	if !m.plan.Keep || !newcomers && !m.balancer.Rebalances() {
		return nil
	}
	var holdings []balance.Holding
	for _, c := range m.Children {
		if c.active && c.ready {
			holdings = append(holdings, balance.Holding{Worker: c.Worker, Spans: c.held, Seconds: c.seconds})
		}
	}
	var moves []balance.Move
	if newcomers {
		moves = balance.Share(holdings)
	} else {
		moves = m.balancer.Rebalance(holdings, m.roundsToCome())
	}
	for _, mv := range moves {
		m.moves = append(m.moves, move{mv.Spans, m.Children[holdings[mv.To].ID]})
		given = append(given, mv.Spans...)
	}
	return given
}

// roundsToCome guesses, if the job does not know, that it is halfway through.
func (m *master) roundsToCome() int {
	if m.plan.RoundsLeft > 0 {
		return m.plan.RoundsLeft - 1
	}
	return max(len(m.Log)+1, 20)
}

// strip takes the sorted items from whichever children hold them, and reports whether any did.
func (m *master) strip(items sched.Spans) (found bool) {
	for _, c := range m.Children {
		var removed sched.Spans
		c.held, removed = c.held.Without(items)
		found = found || len(removed) > 0
	}
	return found
}
