package etc

import (
	"math"
	"slices"
)

// These were fitted on generated instances, and matter little within a factor of two.
const (
	// The temperatures, and the greatest reduced cost that is tried, are multiples of temperatureUnit.
	hottest, coolest, mostReducedCost = 0.045, 0.003, 1.1
	// targetShare is where the target lies between the floor and the incumbent.
	targetShare = 0.7
	// A penalty changes by the factor penaltyStep for each block of steps.
	penaltyStep, greatestPenalty = 1.02, 1e3
	// The least penalty, as a multiple of the machine's price, rises as the annealer cools.
	firstLeastPenalty, lastLeastPenalty = 0.04, 2.0
)

// An annealer minimises the priced loads, plus a penalty on each machine for its load beyond a target that is a
// little below the incumbent. A machine's penalty rises while it is over, and falls while it is not.
type annealer struct {
	*incumbent
	current  []int // the assignment that the steps change
	machine  []machineState
	options  []option  // what a step draws from
	choices  [][]int32 // the machines among each task's options
	members  [][]int32 // each machine's tasks that have a choice
	place    []int32   // each task's index among its machine's members
	lateness *lateness // It refuses steps that would make too many tasks late.
	rng      wyrand
	target   float64 // the load beyond which a machine is penalised
}

// machineState has a price for each unit of load, and a penalty for each unit beyond the target.
type machineState struct{ load, price, penalty float64 }

// An option is a machine that a task may be tried on.
type option struct{ task, machine int32 }

// anneal cools once from the incumbent, in so many steps or in the time that is left.
func (in *incumbent) anneal(steps int) {
	a := newAnnealer(in)
	for temperature := range in.cooling(steps, hottest, coolest) {
		if len(a.options) == 0 || in.optimal() {
			return
		}
		progress := math.Log(temperature/hottest) / math.Log(coolest/hottest)
		a.adjustPenalties(firstLeastPenalty * math.Pow(lastLeastPenalty/firstLeastPenalty, progress))
		a.walk(temperature * in.temperatureUnit())
	}
}

// temperatureUnit shrinks as the incumbent nears the bound, so that the constants suit any problem.
func (in *incumbent) temperatureUnit() float64 {
	return (in.makespan - in.pricing.bound) / float64(in.machines())
}

// newAnnealer gives each task only the machines where its reduced cost is small, which makes most steps useful.
func newAnnealer(in *incumbent) *annealer {
	a := &annealer{
		incumbent: in, current: slices.Clone(in.assignment), lateness: in.newLateness(in.assignment),
		rng: wyrand(in.random.Uint64()), choices: make([][]int32, in.tasks()),
		members: make([][]int32, in.machines()), place: make([]int32, in.tasks()),
	}
	for m, load := range in.loads(a.current) {
		price := in.pricing.prices[m]
		a.machine = append(a.machine, machineState{load, price, firstLeastPenalty * price})
	}
	ready, limit := in.emptyLoads(), in.limit()
	mostCost := min(in.makespan-in.pricing.bound, mostReducedCost*in.temperatureUnit())
	all := make([]int32, 0, 4*in.tasks())
	for task, home := range a.current {
		from := len(all)
		for m, t := range in.Times[task] {
			if m == home || in.reducedCost(task, m) <= mostCost && ready[m]+t <= limit {
				all = append(all, int32(m))
			}
		}
		if a.choices[task] = all[from:]; len(all) == from+1 {
			continue
		}
		a.join(task, home)
		for _, m := range all[from:] {
			a.options = append(a.options, option{int32(task), m})
		}
	}
	return a
}

// adjustPenalties sets the target, and moves each penalty one step, though not below least times the price.
func (a *annealer) adjustPenalties(least float64) {
	a.target = min(a.limit(), a.floor+targetShare*(a.makespan-a.floor))
	for i := range a.machine {
		if m := &a.machine[i]; m.load > a.target {
			m.penalty = min(max(m.penalty*penaltyStep, m.price*least), greatestPenalty)
		} else {
			m.penalty = max(m.penalty/penaltyStep, m.price*least)
		}
	}
}

// costChange is the change of the objective if a machine's load changes by so much.
func (m *machineState) costChange(change, target float64) float64 {
	over := m.load - target
	// |x| + x is twice the positive part of x, without a branch.
	return m.price*change + m.penalty*0.5*(math.Abs(over+change)-math.Abs(over)+change)
}

// walk tries a block of steps. A step shifts a task, and may push one of the new machine's tasks either
// to where the first came from or on to a third machine.
func (a *annealer) walk(temperature float64) {
	for range stepsPerBlock {
		draw := a.rng.next()
		o := a.options[pick(uint32(draw), len(a.options))]
		task, from, to := int(o.task), a.current[o.task], int(o.machine)
		if from == to {
			continue
		}
		times, source, sink := a.Times[task], &a.machine[from], &a.machine[to]
		// Metropolis's rule: a step is taken if it costs less than a random allowance.
		allowance := temperature * exponential[uint8(draw>>32)]
		leaving := source.costChange(-times[from], a.target)
		if leaving+sink.costChange(times[to], a.target) < allowance {
			a.commit(shift{task, from, to})
			continue
		}
		if len(a.members[to]) == 0 {
			continue
		}
		draw = a.rng.next()
		other := int(a.members[to][pick(uint32(draw), len(a.members[to]))])
		others := a.Times[other]
		allowance -= sink.costChange(times[to]-others[to], a.target)
		if source.costChange(others[from]-times[from], a.target) < allowance {
			a.commit(shift{task, from, to}, shift{other, to, from})
			continue
		}
		third := int(a.choices[other][pick(uint32(draw>>32), len(a.choices[other]))])
		if leaving+a.machine[third].costChange(others[third], a.target) < allowance && third != from && third != to {
			a.commit(shift{task, from, to}, shift{other, to, third})
		}
	}
}

// commit makes a step, unless the deadlines forbid it, and offers the outcome if it beats the incumbent.
func (a *annealer) commit(shifts ...shift) {
	if !a.lateness.allows(shifts...) {
		return
	}
	for _, s := range shifts {
		a.machine[s.from].load -= a.Times[s.task][s.from]
		a.machine[s.to].load += a.Times[s.task][s.to]
		a.leave(s.task, s.from)
		a.join(s.task, s.to)
	}
	limit := a.limit()
	for i := range a.machine {
		if a.machine[i].load > limit {
			return
		}
	}
	a.offer(a.current)
	a.spend(2 * a.tasks())
}

func (a *annealer) join(task, machine int) {
	a.current[task], a.place[task] = machine, int32(len(a.members[machine]))
	a.members[machine] = append(a.members[machine], int32(task))
}

func (a *annealer) leave(task, machine int) {
	members := a.members[machine]
	last := members[len(members)-1]
	members[a.place[task]], a.place[last] = last, a.place[task]
	a.members[machine] = members[:len(members)-1]
}
