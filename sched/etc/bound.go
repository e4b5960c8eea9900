package etc

import (
	"math"
	"slices"
)

// rounding is the relative difference below which two makespans count as one.
const rounding = 1e-10

// LowerBound returns a time before which no schedule of p ends. It is the least makespan if tasks could be
// split between machines, or the latest of the tasks' earliest ends if that is later.
// If the budget runs out first, the bound is weaker but still holds.
func LowerBound(p Problem, o Options) (float64, error) {
	s := newSearch(p, o)
	if err := p.Check(); err != nil || len(p.Times) == 0 {
		return 0, err
	}
	return max(s.findPrices(finestSharpness).bound, p.simpleBound()), nil
}

func (p Problem) simpleBound() float64 {
	loads := p.emptyLoads()
	bound := slices.Max(loads)
	for _, times := range p.Times {
		_, end := earliest(times, loads)
		bound = max(bound, end)
	}
	return bound
}

// whole reports whether every makespan is a whole number.
func (p Problem) whole() bool {
	fractional := func(t float64) bool { return t != math.Floor(t) }
	return !slices.ContainsFunc(p.Ready, fractional) &&
		!slices.ContainsFunc(p.Times, func(row []float64) bool { return slices.ContainsFunc(row, fractional) })
}

// A pricing is a lower bound on the makespan, with the prices of the machines' time that prove it. Invariants:
//   - The prices are positive and sum to 1, so a makespan is at least the priced mean of the loads.
//   - A task costs its time on a machine times that machine's price. The priced mean is least with every task where
//     it is cheapest, and that is the bound. So any prices give a valid one, however early the search for them
//     ends.
//   - Floating-point error may raise the bound slightly, so whatever prunes by it allows for the constant rounding.
//
// The best prices solve the dual of the problem in which tasks may be split, and show where each task belongs.
type pricing struct {
	prices []float64
	bound  float64
}

// cheapest returns the machine on which a task with these times costs least, and that cost.
func cheapest(times, prices []float64) (machine int, cost float64) {
	cost = never
	for m, t := range times {
		if c := t * prices[m]; c < cost {
			machine, cost = m, c
		}
	}
	return machine, cost
}

const (
	finestSharpness = 20 // The last power is 2^20.
	newtonSteps     = 40 // Each sharpness gets at most this many steps.
	lowestPrice     = 1e-150
)

// findPrices maximises the bound. It is not smooth, so each task's least cost is replaced by
// (Σ cost^-p)^(-1/p), which damped Newton steps maximise for p = 2^sharpness = 4, 16, 64, ...
func (s *search) findPrices(finest int) pricing {
	current, trial := &smoothing{search: s}, &smoothing{search: s}
	current.evaluate(s.speeds(), 0)
	found := pricing{slices.Clone(current.prices), current.bound}
	for sharpness := 2; sharpness <= finest && found.bound > 0 && !s.expired; sharpness += 2 {
		current.evaluate(current.prices, sharpness)
		damping := 1.0
		for range newtonSteps {
			next, gain := current.newtonStep(damping)
			if !(gain > 1e-3*current.smoothBound/current.power()) && damping <= 1 || s.expired {
				break
			}
			if trial.evaluate(next, sharpness); trial.bound > found.bound {
				found = pricing{next, trial.bound}
			}
			if trial.smoothBound > current.smoothBound {
				current, trial, damping = trial, current, damping/4
			} else {
				damping *= 8
			}
		}
	}
	return found
}

// speeds are the first guess at prices: how each machine's times compare with the tasks' shortest.
func (p Problem) speeds() []float64 {
	speeds := slices.Repeat([]float64{1e-3}, p.machines())
	for _, times := range p.Times {
		least := slices.Min(times)
		for m, t := range times {
			if t > 0 {
				speeds[m] += least / t
			}
		}
	}
	return speeds
}
