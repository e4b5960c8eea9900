// Package balance moves the items that workers keep from round to round, once that pays.
package balance

import (
	"cmp"
	"math"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// Holding is what a worker keeps from round to round, with the time that it took in this one.
type Holding struct {
	sched.Worker
	Spans sched.Spans
	// Seconds is as in sched.Timing. It is empty if the spans were not timed as they are now.
	Seconds []float64
}

// perItem is zero for a holding that is empty or was not timed.
func (h Holding) perItem() float64 {
	if len(h.Spans) == 0 {
		return 0
	}
	return measure.Sum(h.Seconds) / float64(h.Spans.Len())
}

// Move transfers kept items between two workers. From and To are indices into the holdings.
type Move struct {
	Spans    sched.Spans
	From, To int
}

// proposal is moves of kept items, with the seconds that they would save a round.
type proposal struct {
	moves  []Move
	saving float64
	// transient says that the imbalance may pass by itself. It has cost lostSeconds so far.
	transient   bool
	lostSeconds float64
}

// A transient imbalance is corrected only once it has cost breakEven times as much as the move. As in ski rental,
// that bounds the loss whether the imbalance passes or not. A needless move costs about that much: moving the
// items, noticing that the cause has gone, and moving them back.
const breakEven = 3

func (p proposal) pays(preparation float64, roundsToCome int) bool {
	return p.saving*float64(roundsToCome) > preparation && (!p.transient || p.lostSeconds >= breakEven*preparation)
}

// rule is what sets one policy apart from the others.
type rule interface {
	propose(holdings []Holding) proposal
	// moved is called when the rule's proposal is carried out.
	moved(holdings []Holding, moves []Move)
}

// leastSaving is the share of a round below which nothing is moved.
const leastSaving = 0.01

// Balancer moves kept items by one policy.
type Balancer struct {
	rule   rule           // The rule is nil if kept items never move.
	dealt  []measure.Rate // This is each worker's time for an item that is new to it.
	rounds recentRounds
}

// New returns the balancer of a policy of package sched.
func New(config sched.Config) *Balancer {
	rules := map[string]rule{
		"auto": &bySpeed{tolerance: leastSaving}, "awf": new(byHistory),
		"hff": byFragment{}, "hff-factor": byFragment{split: true},
	}
	return &Balancer{rule: rules[cmp.Or(config.Policy, "auto")]}
}

// Tolerate sets the share of a round up to which the auto policy leaves an imbalance alone.
func (b *Balancer) Tolerate(imbalance float64) {
	if rule, isAuto := b.rule.(*bySpeed); isAuto {
		rule.tolerance = imbalance
	}
}

// Observe takes note of a dealt chunk, whose time tells what it costs to prepare items.
func (b *Balancer) Observe(t sched.Timing) {
	measure.Entry(&b.dealt, t.Worker).Add(measure.Sum(t.Seconds), t.Spans.Len())
}

// Rebalances reports whether the policy ever moves kept items.
func (b *Balancer) Rebalances() bool { return b.rule != nil }

// Rebalance is called after each round in which workers keep their items. It returns moves if
// their saving over the rounds to come exceeds the time to prepare the items again.
func (b *Balancer) Rebalance(holdings []Holding, roundsToCome int) []Move {
	if b.rule == nil || len(holdings) < 2 {
		return nil
	}
	b.rounds.add(holdings)
	p := b.rule.propose(holdings)
	if len(p.moves) == 0 || !p.pays(b.preparation(holdings, p.moves), roundsToCome) {
		return nil
	}
	b.rule.moved(holdings, p.moves)
	return p.moves
}

// Record takes note of a round after which nothing is to move. It costs much less than Rebalance.
func (b *Balancer) Record(holdings []Holding) {
	if rule, learns := b.rule.(*bySpeed); learns && len(holdings) > 1 {
		b.rounds.add(holdings)
		rule.record(holdings)
	}
}

// Share returns the moves that give workers who hold nothing their part, whatever that costs.
func Share(holdings []Holding) []Move {
	var items, weight, idle float64
	for _, h := range holdings {
		items, weight = items+float64(h.Spans.Len()), weight+h.Weight
		if len(h.Spans) == 0 {
			idle += h.Weight
		}
	}
	// The others give up the same part each, which keeps what is known of their speeds.
	targets := make([]float64, len(holdings))
	for i, h := range holdings {
		if targets[i] = float64(h.Spans.Len()) * (1 - idle/weight); len(h.Spans) == 0 {
			targets[i] = items * h.Weight / weight
		}
	}
	return transfers(holdings, targets)
}

// preparation is how much longer the round of the moves takes. Receivers prepare in parallel.
func (b *Balancer) preparation(holdings []Holding, moves []Move) (longest float64) {
	var overall measure.Rate
	for _, r := range b.dealt {
		overall.Seconds, overall.Items = overall.Seconds+r.Seconds, overall.Items+r.Items
	}
	gained := make([]int, len(holdings))
	for _, m := range moves {
		gained[m.To] += m.Spans.Len()
	}
	for i, h := range holdings {
		perItem := measure.Entry(&b.dealt, h.ID).PerItem()
		if perItem == 0 {
			perItem = overall.PerItem()
		}
		if h.perItem() > 0 {
			perItem -= h.perItem() * min(1, b.rounds.typical()/b.rounds.latest())
		}
		longest = max(longest, perItem*float64(gained[i]))
	}
	return longest
}

// transfers returns the moves that bring each holding to its target number of items.
func transfers(holdings []Holding, targets []float64) (moves []Move) {
	surplus, sum, given := make([]int, len(holdings)), 0.0, 0
	for i, h := range holdings {
		sum += targets[i] // Rounding the running sum loses no item.
		target := int(math.Round(sum)) - given
		surplus[i], given = h.Spans.Len()-target, given+target
	}
	to := 0
	for from, h := range holdings {
		if surplus[from] <= 0 {
			continue
		}
		_, spare := h.Spans.Cut(h.Spans.Len() - surplus[from])
		for len(spare) > 0 && to < len(holdings) {
			if surplus[to] >= 0 {
				to++
				continue
			}
			var part sched.Spans
			part, spare = spare.Cut(-surplus[to])
			surplus[to] += part.Len()
			moves = append(moves, Move{part, from, to})
		}
	}
	return moves
}
