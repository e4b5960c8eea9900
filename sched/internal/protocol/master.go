package protocol

import (
	"math"
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/balance"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// master deals items to its children and merges their results. It is the same on rank 0 and on a sub-master.
//
// During a round, each item given to the master is in exactly one place: with the dealer, among a child's
// deferred items, in a child's open chunk that is not a deferred one, or merged into the result.
// Between rounds, each kept item is held by one child or is in moves.
type master struct {
	*Pool
	scheduler scheduler
	dealer    *sched.Dealer
	balancer  *balance.Balancer

	plan   Plan
	result []byte
	// collecting says that no more items will come, so children are asked for their results once all are dealt.
	// Uncollected says that some child has deferred items.
	collecting, uncollected bool
	exchange                exchange
	// affine says that the next items to be dealt are the first of an affine round.
	affine bool
	// work is the seconds that all workers have computed on kept items in this round.
	work float64
	// freeAt is when the worker on this rank answered for its kept items.
	freeAt float64
	// completed counts the dealt items that children have answered since dealtAt.
	completed int
	dealtAt   float64

	// keptRounds counts the rounds since the items were dealt, which took dealSeconds.
	keptRounds  int
	dealSeconds float64
	moves       []move
	holdings    []balance.Holding
}

func newMaster(e *Endpoint) *master {
	dealer, _ := sched.NewDealer(e.policy(e.rank)) // NewLayout has checked the policy.
	m := &master{Pool: NewPool(e), dealer: dealer, balancer: balance.New(e.policy(e.rank))}
	m.scheduler = e.router.schedulerOf(m)
	return m
}

// finished reports whether every item given to a collecting master has been merged.
func (m *master) finished() bool { return m.Open == 0 && m.dealer.Left() == 0 }

// begin starts a round. Children work on what they hold without being told.
func (m *master) begin(plan Plan) {
	continued, moves := continues(m.plan, plan), m.moves
	if m.keptRounds++; !continued {
		m.keptRounds, moves = 0, nil
		m.dropHoldings()
	} else if m.keptRounds == 1 {
		m.dealSeconds = m.Now - m.dealtAt
	}
	m.plan, m.result, m.moves, m.exchange = plan, nil, nil, exchange{}
	m.affine = plan.Affine && !plan.Keep && m.autoPolicy()
	m.work, m.completed, m.dealtAt, m.Working, m.Idle = 0, 0, m.Now, 0, 0
	if !plan.Same {
		m.dealer.Forget()
	}
	for _, c := range m.Children {
		c.seconds, c.offered = nil, len(c.held) == 0
		if len(c.held) > 0 {
			m.await(c, kept, c.held)
			m.exchange.expected++
		} else if continued && (c.active || c.idle) {
			m.Idle += c.workers
		}
	}
	var unowned sched.Spans
	for _, mv := range moves {
		if mv.to == nil {
			unowned = append(unowned, mv.spans...)
		} else if len(mv.spans) > 0 {
			m.assign(mv.to, mv.spans)
		}
	}
	if len(unowned) > 0 {
		m.deal(unowned)
	}
}

func (m *master) dropHoldings() {
	for _, c := range m.Children {
		c.held, c.idle, c.cost = nil, false, cost{}
	}
	m.Fill(false)
	m.newcomer = false
}

// deal adds items to the round, and starts the policy afresh with the present pool.
func (m *master) deal(items sched.Spans) {
	if m.scheduler.splits() {
		m.split(deferred, items)
		return
	}
	if m.affine && len(items) > 0 {
		m.affine, items = false, m.dealHomes(items)
	}
	m.dealer.Begin(items, m.Workers())
	// Nobody gets a second chunk before everyone has a first.
	for depth := 1; depth <= m.dealer.Ahead(); depth++ {
		for _, c := range m.Children {
			m.feed(c, depth)
		}
	}
}

// feed gives a child chunks until it has depth of them.
func (m *master) feed(c *Child, depth int) {
	least, depth := m.scheduler.limits(c, depth)
	for c.Wants(depth) && m.dealer.Left() > 0 {
		spans := m.dealer.Next(c.Worker)
		for more := spans; len(more) > 0 && spans.Len() < least; spans = appendJoined(spans, more) {
			more = m.dealer.Next(c.Worker)
		}
		if len(spans) == 0 {
			return
		}
		m.assign(c, spans)
	}
}

// appendJoined appends spans to a list of its own, and joins those that touch.
func appendJoined(list, spans sched.Spans) sched.Spans {
	for _, span := range spans {
		if last := len(list) - 1; last >= 0 && list[last].To == span.From {
			list[last].To = span.To
		} else {
			list = append(list, span)
		}
	}
	return list
}

func (m *master) assign(c *Child, spans sched.Spans) { m.assignAs(m.scheduler.kindFor(c), c, spans) }

func (m *master) assignAs(kind chunkKind, c *Child, spans sched.Spans) {
	if c.seconds = nil; m.plan.Keep {
		c.held = append(c.held, spans...)
	}
	if kind.defers() {
		c.deferred, m.uncollected = append(c.deferred, spans...), true
	}
	m.await(c, kind, spans)
	m.Send(c.Rank, Message{Kind: Assign, Step: int(kind), Round: len(m.Log), Epoch: c.epoch, Spans: spans})
}

// collect asks for the deferred results, if there is nothing more to deal.
func (m *master) collect() {
	if !m.uncollected || !m.collecting || m.dealer.Left() > 0 {
		return
	}
	for _, c := range m.Children {
		if len(c.deferred) > 0 {
			m.await(c, collected, c.deferred)
			m.Send(c.Rank, Message{Kind: Collect, Step: int(collected), Round: len(m.Log), Epoch: c.epoch})
			c.deferred = nil
		}
	}
	m.uncollected = false
}

// handle takes a child's Ready or Request.
func (m *master) handle(from int, msg Message) (err error) {
	c := m.Sender(from, msg)
	if c == nil {
		return nil
	}
	if msg.Kind == Request {
		m.observe(c, msg)
	}
	m.feed(c, m.dealer.Ahead())
	m.result, err = Merge(m.state, m.result, msg.Result)
	return err
}

// observe closes the chunk that a child has answered, and learns from its time.
func (m *master) observe(c *Child, msg Message) {
	kind := c.chunks[0].kind
	switch timing := m.Close(c, msg.Seconds); kind {
	case kept:
		m.work, m.Working, m.Idle = m.work+msg.Work, m.Working+msg.Workers, m.Idle+msg.Idle
		if m.countOffer(c); len(c.chunks) == 0 {
			c.seconds = msg.Seconds
			c.cost.add(m.overhead(c, timing), msg.Work, msg.Workers)
		}
	case sample:
		c.speed = sampledSpeed(timing)
		c.cost.add(max(0, timing.Elapsed-measure.Sum(timing.Seconds)), math.Inf(1), c.workers)
		m.balancer.Observe(timing)
	case dealt, deferred:
		if m.completed += timing.Spans.Len(); len(msg.Seconds) > 0 {
			m.dealer.Observe(timing)
			m.balancer.Observe(timing)
		}
	}
}

// lose gives a child up, and deals again the items whose results it has not sent.
func (m *master) lose(rank int) {
	c := m.Lose(rank)
	if c == nil {
		return
	}
	unanswered := slices.Clone(c.deferred)
	for _, open := range c.chunks {
		if !open.kind.defers() {
			unanswered = append(unanswered, open.spans...)
		}
	}
	// What it has answered for needs a new holder only in the next round.
	if answered, _ := c.held.Without(unanswered.Sorted()); len(answered) > 0 {
		m.moves = append(m.moves, move{spans: answered})
	}
	m.deal(unanswered)
}

func (m *master) admit(s Subtree) {
	if m.Admit(s) {
		m.deal(nil)
	}
}
