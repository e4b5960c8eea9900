package etc

import (
	"math"
	"slices"
)

const (
	searchSharpness = 12  // Prices this exact are enough to guide the search.
	pricingShare    = 0.4 // Pricing takes at most this share of the budget.
	firstRoundSteps = 40  // The first round has this many steps for each task.
	roundGrowth     = 4
)

// best prices the machines' time (bound.go), puts each task where it is cheapest, and anneals from
// there (anneal.go). On a small problem it also tries to prove the optimum (branch.go).
func best(s *search) []int {
	start := s.shorter(minMin(s.Problem), mct(s.Problem))
	in := newIncumbent(s, start)
	in.offer(in.cheapestAssignment())
	in.shorten()
	return in.assignment
}

// An incumbent is the shortest assignment so far, with what is known about shorter ones.
type incumbent struct {
	*search
	assignment []int
	makespan   float64
	pricing    pricing
	leastCost  []float64 // each task's cost on the machine where it is cheapest
	floor      float64   // a lower bound on the makespan
	unit       float64   // a number of which every makespan is a multiple, or 0
	mostLate   int       // tasks that may miss their deadlines; negative if any may
}

func newIncumbent(s *search, start []int) *incumbent {
	in := &incumbent{search: s, assignment: start, makespan: s.makespan(start), mostLate: -1}
	in.leastCost = make([]float64, s.tasks())
	s.within(pricingShare, func(s *search) { in.pricing = s.findPrices(searchSharpness) })
	for task, times := range s.Times {
		_, in.leastCost[task] = cheapest(times, in.pricing.prices)
	}
	in.floor = max(in.pricing.bound, s.simpleBound())
	if s.whole() {
		in.unit, in.floor = 1, math.Ceil(in.floor*(1-rounding))
	}
	return in
}

func (in *incumbent) cheapestAssignment() []int {
	assignment := make([]int, in.tasks())
	for task, times := range in.Times {
		assignment[task], _ = cheapest(times, in.pricing.prices)
	}
	return assignment
}

// offer takes a copy of the assignment if it is shorter.
func (in *incumbent) offer(assignment []int) {
	if makespan := in.Problem.makespan(assignment); makespan < in.makespan {
		in.assignment, in.makespan = slices.Clone(assignment), makespan
	}
}

// limit is the greatest load in an assignment that beats the incumbent.
func (in *incumbent) limit() float64 { return in.makespan - max(in.unit, in.makespan*rounding) }

func (in *incumbent) optimal() bool { return in.limit() < in.floor || in.makespan == 0 }

// reducedCost is what a task costs on a machine beyond its least cost. The reduced costs of an assignment sum to no
// more than its makespan's distance from the bound, so most pairs can be ruled out.
func (in *incumbent) reducedCost(task, machine int) float64 {
	return in.Times[task][machine]*in.pricing.prices[machine] - in.leastCost[task]
}

// shorten anneals in ever longer rounds, until the time is up or the incumbent is shown to be the optimum.
func (in *incumbent) shorten() {
	for steps := firstRoundSteps * in.tasks(); !in.optimal() && in.spend(stepsPerReading); {
		in.anneal(steps)
		if in.tasks() <= mostTasksToBranch && in.branchAndBound(steps/8) {
			return
		}
		steps = min(steps*roundGrowth, math.MaxInt/roundGrowth)
	}
}
