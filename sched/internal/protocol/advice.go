package protocol

import (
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
	a.load = capacity.Load{}
	// Advice within a fifth of the pool's size is taken for noise.
	if p.Retire && len(a.latest) == adviceRounds && 5*p.Advice() < 4*len(p.Workers()) {
		p.Target = p.Advice()
		a.latest = a.latest[adviceRounds-1:]
	}
	p.Fill(true)
}
