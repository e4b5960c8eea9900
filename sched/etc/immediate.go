package etc

import "slices"

// place takes the tasks in the given order and puts each on the machine that choose names.
func (p Problem) place(order []int, choose func(task int, loads []float64) int) []int {
	assignment, loads := make([]int, p.tasks()), p.emptyLoads()
	for _, task := range order {
		machine := choose(task, loads)
		assignment[task] = machine
		loads[machine] += p.Times[task][machine]
	}
	return assignment
}

// olb, opportunistic load balancing, takes the machine that is free first.
func olb(p Problem) []int {
	return p.place(indices(p.tasks()), func(task int, loads []float64) int {
		first := -1
		for m, t := range p.Times[task] {
			if t != never && (first < 0 || loads[m] < loads[first]) {
				first = m
			}
		}
		return first
	})
}

// met, minimum execution time, takes the machine that is fastest for the task, however busy.
func met(p Problem) []int {
	return p.place(indices(p.tasks()), func(task int, _ []float64) int {
		return slices.Index(p.Times[task], slices.Min(p.Times[task]))
	})
}

// mct, minimum completion time, takes the machine on which the task ends first.
func mct(p Problem) []int {
	return p.place(indices(p.tasks()), func(task int, loads []float64) int {
		machine, _ := earliest(p.Times[task], loads)
		return machine
	})
}

// pud, prioritized user demand, goes by deadline and takes the machine that meets it with the least slack.
// A task that is late everywhere, or has no deadline, goes where it ends first.
func pud(p Problem) []int {
	return p.place(p.byDeadline(), func(task int, loads []float64) int {
		machine, latest := earliest(p.Times[task], loads)
		if p.deadline(task) == never {
			return machine
		}
		for m, t := range p.Times[task] {
			if end := loads[m] + t; end > latest && onTime(end, p.Deadlines[task]) {
				machine, latest = m, end
			}
		}
		return machine
	})
}
