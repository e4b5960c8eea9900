package etc

import (
	"math"
	"slices"
)

const (
	packingShare   = 0.5  // Packing takes at most this share of the budget.
	packingSteps   = 2000 // The longest round has this many steps for each entry of the matrix.
	packingHottest = 0.3  // Temperatures are in units of a punctual task's mean cost.
	packingCoolest = 0.02
	lateCost       = 4.0 // This is the cost of leaving a task out, in the same unit.
)

// meetDeadlines starts from the best of pud, ada and minmin, searches for more punctual tasks,
// and then for a shorter makespan with no fewer.
func meetDeadlines(s *search) []int {
	if !slices.ContainsFunc(s.Deadlines, func(d float64) bool { return d != never }) {
		return best(s)
	}
	start := s.morePunctual(s.morePunctual(pud(s.Problem), ada(s.Problem)), minMin(s.Problem))
	in := newIncumbent(s, start)
	s.within(packingShare, func(s *search) { start = s.morePunctual(start, pack(s, start, in.pricing.prices)) })
	in.assignment, in.makespan, in.mostLate = start, s.makespan(start), -s.punctual(start)
	for _, deadline := range s.Deadlines {
		if deadline != never {
			in.mostLate++
		}
	}
	in.shorten()
	return s.morePunctual(start, in.assignment)
}

func (p Problem) punctual(assignment []int) (tasks int) {
	queues, _ := p.queues(assignment)
	for _, queue := range queues {
		tasks += len(queue)
	}
	return tasks
}

// morePunctual returns the assignment that meets more deadlines, or else the shorter.
func (p Problem) morePunctual(a, b []int) []int {
	switch lead := p.punctual(a) - p.punctual(b); {
	case lead > 0:
		return a
	case lead < 0:
		return b
	}
	return p.shorter(a, b)
}

// A packer holds only punctual tasks. It anneals their priced time, which makes room for more of them.
type packer struct {
	*search
	prices, ready []float64
	feasible      []int   // the tasks that are on time somewhere if they go first
	choices       [][]int // those machines, cheapest first
	queues        dueQueues
	machineOf     []int   // nowhere for a task that is left out
	packed        int     // the tasks that have a machine
	cost          float64 // their priced time
	fullest       []int   // machineOf when most tasks were packed
	mostPacked    int
	rng           wyrand
}

// pack returns an assignment with as many punctual tasks as it can find.
func pack(s *search, start []int, prices []float64) []int {
	k := &packer{
		search: s, prices: prices, ready: s.emptyLoads(), choices: make([][]int, s.tasks()),
		queues: make(dueQueues, s.machines()), machineOf: slices.Repeat([]int{nowhere}, s.tasks()),
		rng: wyrand(s.random.Uint64()),
	}
	k.fullest = slices.Clone(k.machineOf)
	for task, times := range s.Times {
		for m, t := range times {
			if s.Deadlines[task] != never && onTime(k.ready[m]+t, s.Deadlines[task]) {
				k.choices[task] = append(k.choices[task], m)
			}
		}
		if len(k.choices[task]) > 0 {
			k.feasible = append(k.feasible, task)
			slices.SortFunc(k.choices[task], byKey(func(m int) float64 { return k.price(task, m) }))
		}
		if !s.spend(8 * len(times)) {
			return start
		}
	}
	k.fill()
	entries := s.tasks() * s.machines()
	for steps := firstRoundSteps * s.tasks(); steps/packingSteps <= entries && !k.done(); steps *= roundGrowth {
		k.anneal(steps)
	}
	return k.completed()
}

func (k *packer) done() bool { return k.mostPacked == len(k.feasible) || k.expired }

func (k *packer) price(task, machine int) float64 { return k.Times[task][machine] * k.prices[machine] }

// fill takes the tasks cheapest first, and puts each on the cheapest machine that has room.
func (k *packer) fill() {
	slices.SortFunc(k.feasible, byKey(func(task int) float64 { return k.price(task, k.choices[task][0]) }))
	for _, task := range k.feasible {
		at := slices.IndexFunc(k.choices[task], func(m int) bool { return !k.expired && k.fits(task, m, nowhere) })
		if at >= 0 {
			k.shift(task, k.choices[task][at])
		}
	}
	k.recordFullest()
}

// fits reports whether all of a machine's tasks are on time if one joins them and another, or none, leaves.
func (k *packer) fits(joining, machine, leaving int) bool {
	k.spend(2 * len(k.queues[machine]))
	end, t, due := k.ready[machine], k.Times[joining][machine], k.Deadlines[joining]
	joined := false
	for _, task := range k.queues[machine] {
		if task == leaving {
			continue
		}
		if !joined && k.Deadlines[task] > due {
			if end, joined = end+t, true; !onTime(end, due) {
				return false
			}
		}
		if end += k.Times[task][machine]; !onTime(end, k.Deadlines[task]) {
			return false
		}
	}
	return joined || onTime(end+t, due)
}

func (k *packer) shift(task, to int) {
	from := k.machineOf[task]
	k.queues.apply(k.Problem, shift{task, from, to})
	if k.machineOf[task] = to; from != nowhere {
		k.packed, k.cost = k.packed-1, k.cost-k.price(task, from)
	}
	if to != nowhere {
		k.packed, k.cost = k.packed+1, k.cost+k.price(task, to)
	}
}

// recordFullest remembers the packing if it has the most tasks so far.
func (k *packer) recordFullest() {
	if k.packed > k.mostPacked {
		k.mostPacked = k.packed
		copy(k.fullest, k.machineOf)
	}
}

func (k *packer) anneal(steps int) {
	for temperature := range k.cooling(steps, packingHottest, packingCoolest) {
		if k.done() {
			return
		}
		unit := k.cost / math.Max(1, float64(k.packed))
		for i := 0; i < stepsPerBlock && !k.expired; i++ {
			k.step(temperature*unit, lateCost*unit)
		}
	}
}

// choose draws one of a task's machines, and mostly a cheap one.
func (k *packer) choose(task int) int {
	draw, choices := k.rng.next(), k.choices[task]
	return choices[pick(uint32(draw), 1+pick(uint32(draw>>32), len(choices)))]
}

// step tries a task on a machine. If there is no room, it pushes another task to a second machine, or out.
func (k *packer) step(temperature, penalty float64) {
	draw := k.rng.next()
	task := k.feasible[pick(uint32(draw), len(k.feasible))]
	from, to := k.machineOf[task], k.choose(task)
	if from == to {
		return
	}
	allowance := temperature*exponential[uint8(draw>>32)] - k.price(task, to)
	if from != nowhere {
		allowance += k.price(task, from)
	}
	if (from == nowhere || allowance >= 0) && k.fits(task, to, nowhere) {
		k.shift(task, to)
		k.recordFullest()
		return
	}
	if len(k.queues[to]) == 0 {
		return
	}
	draw = k.rng.next()
	other := k.queues[to][pick(uint32(draw), len(k.queues[to]))]
	allowance += k.price(other, to)
	otherTo := from
	if from == nowhere || draw>>63 == 0 {
		otherTo = k.choose(other)
	}
	mayMove := otherTo != to && (from == nowhere || k.price(other, otherTo) <= allowance)
	mayDrop := from == nowhere && allowance >= 0 || allowance >= penalty
	if !mayMove && !mayDrop || !k.fits(task, to, other) {
		return
	}
	if !mayMove || !k.fits(other, otherTo, task) {
		if otherTo = nowhere; !mayDrop {
			return
		}
	}
	k.shift(task, to)
	k.shift(other, otherTo)
	k.recordFullest()
}

// completed adds the tasks that were left out to the fullest packing, each where it ends first.
func (k *packer) completed() []int {
	loads := k.emptyLoads()
	for task, m := range k.fullest {
		if m != nowhere {
			loads[m] += k.Times[task][m]
		}
	}
	for task, m := range k.fullest {
		if m == nowhere {
			m, end := earliest(k.Times[task], loads)
			k.fullest[task], loads[m] = m, end
		}
	}
	return k.fullest
}
