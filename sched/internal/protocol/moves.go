package protocol

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/balance"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// move is kept items on their way to a new holder, or to the dealer if there is none.
type move struct {
	spans sched.Spans
	to    *Child
}

const (
	// A move holds up all workers while its items are prepared. So nested masters all decide in the same
	// rounds, this far apart. A single master does so too if a decision would take much of a shortRound.
	decisionInterval = 8
	shortRound       = 1e-3
	// Nested masters leave imbalances below these shares of a round alone, as their own workers may not be the last.
	smallImbalance, largeImbalance = 0.1, 0.5
)

func (m *master) inPowerOfTwoRound() bool { return bits.OnesCount(uint(m.keptRounds)) == 1 }

// replan settles who holds what in the next round, and returns the items that change hands, in order.
func (m *master) replan() (given sched.Spans) {
	if !m.plan.Keep {
		return nil
	}
	decides := m.keptRounds%decisionInterval == 0
	if m.router.tunes() && (decides || m.inPowerOfTwoRound()) {
		m.idleCostly()
	}
	for _, c := range m.Children {
		if !c.active && len(c.held) > 0 {
			m.moves, given = append(m.moves, move{spans: c.held}), append(given, c.held...)
		}
	}
	if len(given) == 0 {
		waiting := slices.ContainsFunc(m.Children, func(c *Child) bool { return c.active && !c.ready })
		decides = decides || !m.router.tunes() || !m.Nested && m.Now-m.dealtAt > shortRound
		given = m.rebalance(m.newcomer && !waiting, decides)
		m.newcomer = m.newcomer && waiting
	}
	if len(given) > 0 {
		given = given.Sorted()
		m.strip(given)
	}
	return given
}

// rebalance plans the next round's moves, if they pay or if newcomers must get a share.
// It returns the items that their holders are to give up.
func (m *master) rebalance(newcomers, decides bool) (given sched.Spans) {
	if !newcomers && !m.balancer.Rebalances() {
		return nil
	}
	m.holdings = m.holdings[:0]
	for _, c := range m.Children {
		// In levels, a child that was dealt nothing is beyond the useful number.
		if c.active && c.ready && (newcomers || len(c.held) > 0 || !m.Nested || !m.router.tunes()) {
			m.holdings = append(m.holdings, balance.Holding{Worker: c.Worker, Spans: c.held, Seconds: c.seconds})
		}
	}
	var moves []balance.Move
	switch {
	case newcomers:
		moves = balance.Share(m.holdings)
	case decides:
		// Small imbalances are corrected ever more seldom, and only a large one at once.
		if m.splits() && m.inPowerOfTwoRound() {
			m.balancer.Tolerate(smallImbalance)
		} else if m.splits() {
			m.balancer.Tolerate(largeImbalance)
		}
		moves = m.balancer.Rebalance(m.holdings, m.roundsToCome())
	default:
		m.balancer.Record(m.holdings)
	}
	for _, mv := range moves {
		m.moves = append(m.moves, move{mv.Spans, m.Children[m.holdings[mv.To].ID]})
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
		if c.held, removed = c.held.Without(items); len(removed) > 0 {
			found = true
		}
	}
	return found
}

// cost is what a child's kept rounds have taken since the latest decision. The least of each
// figure is kept, as noise only adds to it.
type cost struct {
	rounds, workers int
	overhead, work  float64
}

// overhead is how much later a child's answer has come than its own time explains. Time in which this rank
// was computing does not count, as the answer may only have lain unread.
func (m *master) overhead(c *Child, t sched.Timing) float64 {
	if c.Rank == m.rank {
		m.freeAt = m.Now
	}
	if len(m.Children[0].chunks) > 0 {
		return 0
	}
	return max(0, min(t.Elapsed-measure.Sum(t.Seconds), m.Now-m.freeAt))
}

func (c *cost) add(overhead, work float64, workers int) {
	if c.rounds > 0 {
		overhead, work = min(overhead, c.overhead), min(work, c.work)
	}
	*c = cost{c.rounds + 1, workers, overhead, work}
}

// idleCostly lets the children with the most overhead idle, if the others would finish much sooner without them.
// A round on some children is taken to last their largest overhead, plus an equal share of all the work.
func (m *master) idleCostly() {
	const leastRounds, leastGain = 2, 1.25
	if m.Oversubscribed || !m.autoPolicy() || m.Target > 0 {
		return
	}
	var buffer [2 * fanOut]*Child
	holders, work, items := buffer[:0], 0.0, 0
	for _, c := range m.Children {
		if len(c.held) > 0 {
			if c.cost.rounds < leastRounds || !c.active || math.IsInf(c.cost.work, 1) {
				return
			}
			holders, work, items = append(holders, c), work+c.cost.work, items+c.held.Len()
		}
	}
	slices.SortFunc(holders, func(a, b *Child) int { return cmp.Compare(a.cost.overhead, b.cost.overhead) })
	var count, workers, held, bestHeld int
	seconds, best := 0.0, math.Inf(1)
	for i, c := range holders {
		workers, held, c.cost.rounds = workers+c.cost.workers, held+c.held.Len(), 0
		if seconds = c.cost.overhead + work/float64(workers); seconds < best {
			best, count, bestHeld = seconds, i+1, held
		}
	}
	preparation := m.dealSeconds * float64(items-bestHeld) / float64(max(bestHeld, 1))
	if count == 0 || seconds < leastGain*best || (seconds-best)*float64(m.roundsToCome()) < preparation {
		return
	}
	for _, c := range m.Children {
		c.idle = c.idle || c.active && !slices.Contains(holders[:count], c)
	}
	m.Fill(true)
}
