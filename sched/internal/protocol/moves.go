package protocol

import (
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/balance"
)

// move is kept items on their way to a new holder, or to the dealer if there is none.
type move struct {
	spans sched.Spans
	to    *Child
}

// replan settles who holds what in the next round, and returns the items that change hands, in order.
func (m *master) replan() (given sched.Spans) {
	if !m.plan.Keep {
		return nil
	}
	decides := m.scheduler.review()
	for _, c := range m.Children {
		if !c.active && len(c.held) > 0 {
			m.moves, given = append(m.moves, move{spans: c.held}), append(given, c.held...)
		}
	}
	if len(given) == 0 {
		waiting := slices.ContainsFunc(m.Children, func(c *Child) bool { return c.active && !c.ready })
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
		if c.active && c.ready && (newcomers || m.scheduler.balances(c)) {
			m.holdings = append(m.holdings, balance.Holding{Worker: c.Worker, Spans: c.held, Seconds: c.seconds})
		}
	}
	var moves []balance.Move
	switch {
	case newcomers:
		moves = balance.Share(m.holdings)
	case decides:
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
