package etc

import (
	"cmp"
	"slices"
)

// A candidate is where a waiting task would end first, and where second.
type candidate struct {
	task, machine, runnerUp int
	end, runnerUpEnd        float64
}

func (p Problem) candidate(task int, loads []float64) candidate {
	c := candidate{task: task, end: never, runnerUpEnd: never}
	for m, t := range p.Times[task] {
		switch end := loads[m] + t; {
		case end < c.end:
			c.machine, c.end, c.runnerUp, c.runnerUpEnd = m, end, c.machine, c.end
		case end < c.runnerUpEnd:
			c.runnerUp, c.runnerUpEnd = m, end
		}
	}
	return c
}

func (p Problem) candidates(loads []float64) []candidate {
	candidates := make([]candidate, p.tasks())
	for task := range candidates {
		candidates[task] = p.candidate(task, loads)
	}
	return candidates
}

// A precedence says whether candidate a is placed before b. Where neither is, the earlier task wins.
type precedence func(a, b *candidate) bool

func endsLater(a, b *candidate) bool   { return a.end > b.end }
func suffersMore(a, b *candidate) bool { return a.runnerUpEnd-a.end > b.runnerUpEnd-b.end }

// oneByOne places the foremost of all candidates, and recomputes those that this affects.
func (p Problem) oneByOne(before precedence) []int {
	assignment, loads := make([]int, p.tasks()), p.emptyLoads()
	for waiting := p.candidates(loads); len(waiting) > 0; {
		first := 0
		for i := range waiting {
			if before(&waiting[i], &waiting[first]) {
				first = i
			}
		}
		won := waiting[first]
		assignment[won.task], loads[won.machine] = won.machine, won.end
		waiting = slices.Delete(waiting, first, first+1)
		for i, c := range waiting {
			if c.machine == won.machine || c.runnerUp == won.machine {
				waiting[i] = p.candidate(c.task, loads)
			}
		}
	}
	return assignment
}

// byPasses gives each machine the foremost of its candidates. The losers are recomputed for the next pass.
func (p Problem) byPasses(before precedence) []int {
	assignment, loads := make([]int, p.tasks()), p.emptyLoads()
	winners := make([]candidate, p.machines())
	taken := make([]bool, p.machines())
	for waiting := p.candidates(loads); len(waiting) > 0; {
		clear(taken)
		for i := range waiting {
			if c := &waiting[i]; !taken[c.machine] || before(c, &winners[c.machine]) {
				winners[c.machine], taken[c.machine] = *c, true
			}
		}
		for m, won := range winners {
			if taken[m] {
				assignment[won.task], loads[m] = m, won.end
			}
		}
		losers := waiting[:0]
		for _, c := range waiting {
			if winners[c.machine].task != c.task {
				losers = append(losers, p.candidate(c.task, loads))
			}
		}
		waiting = losers
	}
	return assignment
}

func maxMin(p Problem) []int            { return p.oneByOne(endsLater) }
func duplex(p Problem) []int            { return p.shorter(minMin(p), maxMin(p)) }
func sufferage(p Problem) []int         { return p.oneByOne(suffersMore) }
func sufferageByPasses(p Problem) []int { return p.byPasses(suffersMore) }

// ada, the application-demand-aware rule, gives each machine the candidate that is on time with the least slack.
// Failing that it takes the least late, and last the tasks without a deadline, shortest first.
func ada(p Problem) []int {
	rank := func(c *candidate) (class int, within float64) {
		switch deadline := p.deadline(c.task); {
		case deadline == never:
			return 2, c.end
		case onTime(c.end, deadline):
			return 0, deadline - c.end
		default:
			return 1, c.end - deadline
		}
	}
	return p.byPasses(func(a, b *candidate) bool {
		classA, withinA := rank(a)
		classB, withinB := rank(b)
		return classA < classB || classA == classB && withinA < withinB
	})
}

// minMin places next the task that can end first. That is the shortest waiting task of some machine,
// so it sorts each machine's tasks once and compares only the heads.
func minMin(p Problem) []int {
	type entry struct {
		time float64
		task int
	}
	queues := make([][]entry, p.machines())
	for m := range queues {
		queues[m] = make([]entry, p.tasks())
		for task, row := range p.Times {
			queues[m][task] = entry{row[m], task}
		}
		slices.SortFunc(queues[m], func(a, b entry) int { return cmp.Or(cmp.Compare(a.time, b.time), a.task-b.task) })
	}
	assignment, loads := slices.Repeat([]int{-1}, p.tasks()), p.emptyLoads()
	for range p.Times {
		first := candidate{end: never}
		for m := range queues {
			for assignment[queues[m][0].task] >= 0 {
				queues[m] = queues[m][1:]
			}
			head := queues[m][0]
			if end := loads[m] + head.time; end < first.end || end == first.end && head.task < first.task {
				first = candidate{task: head.task, machine: m, end: end}
			}
		}
		assignment[first.task], loads[first.machine] = first.machine, first.end
	}
	return assignment
}
