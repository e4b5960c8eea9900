package protocol

import (
	"cmp"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/capacity"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// adviceRounds is how many rounds' loads go into one piece of advice.
const adviceRounds = 5

// adviser measures the rounds for the model of how many workers are worth using.
type adviser struct {
	load capacity.Load
	// latest is what the model made of the latest rounds.
	latest []int
	// target is the pool's Target as the adviser left it, and ceiling the user's, which it never exceeds.
	target, ceiling int
	// retiredAt is the computing time of the round after which workers last retired, or zero.
	// heavier counts the latest rounds in a row that took a quarter more than that.
	retiredAt float64
	heavier   int
}

func (a *adviser) count(seconds []float64) {
	chunk := measure.Sum(seconds)
	a.load.Chunks++
	a.load.Seconds += chunk
	a.load.Longest = max(a.load.Longest, chunk)
}

// Advice is the number of workers worth using, as a median over the latest rounds. It is zero if unknown,
// as it is without a single master.
func (p *Pool) Advice() int {
	if len(p.adviser.latest) == 0 || p.Nested || !topologies[p.Topology].retires {
		return 0
	}
	return slices.Sorted(slices.Values(p.adviser.latest))[len(p.adviser.latest)/2]
}

// EndRound settles which children work in the round after this one, which had the given plan.
func (p *Pool) EndRound(plan Plan) {
	a := &p.adviser
	// Kept items are shared out finely. Their first round prepares them, and says little about the others.
	a.load.Divisible, a.load.Message = plan.Keep, p.MessageSeconds
	if workers := a.load.Worthwhile(); workers > 0 && (plan.Same || !plan.Keep) {
		a.latest = append(slices.Delete(a.latest, 0, max(0, len(a.latest)-adviceRounds+1)), workers)
	}
	if p.Retire {
		p.followAdvice()
	}
	a.load = capacity.Load{}
	p.Fill(true)
}

// followAdvice resizes the pool. Advice within a fifth of the larger size is taken for noise. The pool grows only
// when the load has risen, as the advice also depends on the size of the pool, and could otherwise swing with it.
func (p *Pool) followAdvice() {
	a := &p.adviser
	if p.Target != a.target { // The user has set it.
		a.target, a.ceiling, a.retiredAt = p.Target, p.Target, 0
	}
	if a.heavier++; a.retiredAt == 0 || 4*a.load.Seconds <= 5*a.retiredAt {
		a.heavier = 0
	}
	switch advice, size := p.Advice(), len(p.Workers()); {
	case len(a.latest) < adviceRounds:
		return
	case 5*advice < 4*size:
		a.target, a.retiredAt, a.heavier = advice, a.load.Seconds, 0
	case a.heavier >= adviceRounds && 4*advice > 5*size && size == a.target && size != a.ceiling:
		a.target = min(advice, cmp.Or(a.ceiling, advice))
	default:
		return
	}
	p.Target, a.latest = a.target, a.latest[adviceRounds-1:]
}
