package balance

import (
	"cmp"
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// byFragment is hff for kept items. Workers that took longer than the ideal time give their
// heaviest fragments to those that took less; all other fragments stay where they are prepared.
type byFragment struct{ split bool }

func (b byFragment) propose(holdings []Holding) proposal {
	loads, order, ideal := make([]float64, len(holdings)), make([]int, len(holdings)), 0.0
	for i, h := range holdings {
		if len(h.Seconds) != len(h.Spans) {
			return proposal{}
		}
		loads[i], order[i] = measure.Sum(h.Seconds), i
		ideal += loads[i] / float64(len(holdings))
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(loads[b], loads[a]) })
	before := loads[order[0]]

	var moves []Move
	var offered []fragment
	for newSender := true; len(order) > 1 && loads[order[0]] > ideal; {
		from, to := order[0], order[len(order)-1]
		if newSender {
			offered = fragmentsOf(holdings[from])
		}
		given, seconds, rest := b.take(offered, min(loads[from]-ideal, ideal-loads[to]))
		if offered = rest; len(given) > 0 {
			loads[from], loads[to] = loads[from]-seconds, loads[to]+seconds
			moves = append(moves, Move{given, from, to})
		}
		if newSender = loads[from]-ideal <= ideal-loads[to]; newSender {
			order = order[1:]
		} else {
			order = order[:len(order)-1]
		}
	}
	if after := slices.Max(loads); before >= after*(1+leastSaving) {
		return proposal{moves: moves, saving: before - after}
	}
	return proposal{}
}

// fragment is a span with the time that it took.
type fragment struct {
	sched.Span
	seconds float64
}

func (f fragment) part(s sched.Span) fragment {
	return fragment{s, f.seconds * (float64(s.Len()) / float64(f.Len()))}
}

// fragmentsOf lists a holding's fragments, heaviest first.
func fragmentsOf(h Holding) (fragments []fragment) {
	for i, span := range h.Spans {
		fragments = append(fragments, fragment{span, h.Seconds[i]})
	}
	heavier := func(a, b fragment) int { return cmp.Or(cmp.Compare(b.seconds, a.seconds), a.From-b.From) }
	return slices.SortedFunc(slices.Values(fragments), heavier)
}

// take picks fragments, in order, up to so many seconds.
func (b byFragment) take(fragments []fragment, seconds float64) (taken sched.Spans, took float64, rest []fragment) {
	for _, f := range fragments {
		items := f.Len()
		if f.seconds > seconds || f.seconds == 0 {
			if items = 0; b.split && seconds > 0 && f.seconds > 0 {
				items = int(float64(f.Len()) * seconds / f.seconds)
			}
		}
		if items > 0 {
			part := f.part(sched.Span{From: f.From, To: f.From + items})
			taken, took, seconds = append(taken, part.Span), took+part.seconds, seconds-part.seconds
		}
		if items < f.Len() {
			rest = append(rest, f.part(sched.Span{From: f.From + items, To: f.To}))
		}
	}
	return taken, took, rest
}

func (byFragment) moved([]Holding, []Move) {}
