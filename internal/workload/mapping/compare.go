package mapping

import (
	"math"
	"slices"
	"time"

	"github.com/gridboost/gridboost/sched/etc"
)

// boundShare is the part of the budget that the lower bound may take. It seldom needs a hundredth.
const boundShare = 0.25

// A Comparison is what some heuristics made of one instance.
type Comparison struct {
	Instance
	LowerBound float64
	Results    []Result // in the order asked for
}

// A Result is one heuristic's schedule.
type Result struct {
	etc.Schedule
	Heuristic string
	Took      time.Duration
}

// Compare runs the heuristics that do not search, then the searches, each on an equal part of the time left.
func Compare(in Instance, heuristics []string, seed uint64, end time.Time) (*Comparison, error) {
	part := func(share float64) etc.Options {
		return etc.Options{Seed: seed, Budget: max(1, time.Duration(share*float64(time.Until(end))))}
	}
	bound, err := etc.LowerBound(in.Problem, part(boundShare))
	if err != nil {
		return nil, err
	}
	c := &Comparison{Instance: in, LowerBound: bound, Results: make([]Result, len(heuristics))}
	var direct, searches []int
	for i, name := range heuristics {
		if etc.Searches(name) {
			searches = append(searches, i)
		} else {
			direct = append(direct, i)
		}
	}
	for done, i := range slices.Concat(direct, searches) {
		began := time.Now()
		schedule, err := etc.Map(heuristics[i], in.Problem, part(1/float64(len(heuristics)-done)))
		if err != nil {
			return nil, err
		}
		c.Results[i] = Result{schedule, heuristics[i], time.Since(began)}
		c.LowerBound = min(c.LowerBound, schedule.Makespan) // rounding can put a makespan below the bound
	}
	return c, nil
}

// best is the first result that meets most deadlines and, among those, ends soonest.
func (c *Comparison) best() Result {
	best := c.Results[0]
	for _, r := range c.Results {
		if r.DeadlinesMet > best.DeadlinesMet || r.DeadlinesMet == best.DeadlinesMet && r.Makespan < best.Makespan {
			best = r
		}
	}
	return best
}

// gap is how far a makespan lies above the bound, as a share of it. It is NaN if only the bound is 0.
func (c *Comparison) gap(r Result) float64 {
	switch {
	case r.Makespan == c.LowerBound:
		return 0
	case c.LowerBound == 0:
		return math.NaN()
	}
	return r.Makespan/c.LowerBound - 1
}

// deadlineCount is the number of tasks that have a deadline.
func (in *Instance) deadlineCount() (tasks int) {
	for _, deadline := range in.Deadlines {
		if !math.IsInf(deadline, 1) {
			tasks++
		}
	}
	return tasks
}

func (in *Instance) shape() Shape { return Shape{len(in.Times), len(in.Times[0])} }
