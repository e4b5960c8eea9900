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
	load   capacity.Load // of this round
	latest []int         // what the model made of the latest rounds
}

func (a *adviser) count(seconds []float64) {
	chunk := measure.Sum(seconds)
	a.load.Chunks, a.load.Seconds, a.load.Longest = a.load.Chunks+1, a.load.Seconds+chunk, max(a.load.Longest, chunk)
}

func (a *adviser) endRound(plan Plan, messageSeconds float64) {
	// Kept items are shared out finely. Their first round prepares them, and says little about the others.
	a.load.Divisible, a.load.Message = plan.Keep, messageSeconds
	if workers := a.load.Worthwhile(); workers > 0 && (plan.Same || !plan.Keep) {
		a.latest = append(a.latest[max(0, len(a.latest)-adviceRounds+1):], workers)
	}
	a.load = capacity.Load{}
}

// advice is the median over the latest rounds, or zero.
func (a *adviser) advice() int {
	if len(a.latest) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(a.latest))[len(a.latest)/2]
}

// retire shrinks the pool to the advice, unless that is within noise of its size.
func (r *root) retire() {
	if len(r.adviser.latest) < adviceRounds {
		return
	}
	pool := 0
	for _, c := range r.children {
		if c.active {
			pool++
		}
	}
	if advice := r.adviser.advice(); 5*advice < 4*pool {
		r.target, r.adviser.latest = advice, r.adviser.latest[adviceRounds-1:]
	}
}
