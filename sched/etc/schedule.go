package etc

import (
	"cmp"
	"slices"
)

// A Schedule says where and when each task runs. A machine runs its tasks without a pause from when it is ready.
// A heuristic chooses only the machines. The order on a machine is the one that meets most deadlines
// (Moore and Hodgson): the punctual tasks by deadline, then the late ones, then those with none.
type Schedule struct {
	Assignment   []int     // the machine of each task
	Order        []int     // all tasks by their start; those of one machine come in the order in which it runs them
	Start, End   []float64 // when each task starts and ends
	Late         []bool    // whether each task ends after its deadline
	Makespan     float64   // when the last machine is free
	Utilisation  float64   // the machines' mean end over the makespan
	DeadlinesMet int       // tasks that have a deadline and end no later
	OutOfTime    bool      // whether the budget ended the search, so another run may give another schedule
}

// onTime forgives the rounding of a sum, so that 0.1 and 0.2 meet a deadline of 0.3.
func onTime(end, deadline float64) bool { return end <= deadline*(1+1e-12) }

// byDeadline returns the tasks by earliest deadline, and in their own order where those tie.
func (p Problem) byDeadline() []int {
	tasks := indices(p.tasks())
	slices.SortFunc(tasks, byKey(p.deadline))
	return tasks
}

// queues returns the tasks of each machine by deadline: those that are on time if they go first, and the rest.
func (p Problem) queues(assignment []int) (punctual, rest [][]int) {
	punctual, rest = make([][]int, p.machines()), make([][]int, p.machines())
	ends, kept, tasks := p.emptyLoads(), make([]bool, p.tasks()), p.byDeadline()
	for _, task := range tasks {
		if p.deadline(task) == never {
			break
		}
		m := assignment[task]
		punctual[m], kept[task] = append(punctual[m], task), true
		if end := ends[m] + p.Times[task][m]; onTime(end, p.Deadlines[task]) {
			ends[m] = end
			continue
		}
		longest := len(punctual[m]) - 1
		for i, other := range punctual[m] {
			if p.Times[other][m] > p.Times[punctual[m][longest]][m] {
				longest = i
			}
		}
		dropped := punctual[m][longest]
		ends[m] += p.Times[task][m] - p.Times[dropped][m]
		punctual[m], kept[dropped] = slices.Delete(punctual[m], longest, longest+1), false
	}
	for _, task := range tasks {
		if !kept[task] {
			rest[assignment[task]] = append(rest[assignment[task]], task)
		}
	}
	return punctual, rest
}

func (p Problem) schedule(assignment []int) Schedule {
	n := p.tasks()
	s := Schedule{Assignment: assignment, Utilisation: 1}
	s.Start, s.End, s.Late = make([]float64, n), make([]float64, n), make([]bool, n)
	punctual, rest := p.queues(assignment)
	total := 0.0
	for m, now := range p.emptyLoads() {
		for _, task := range append(punctual[m], rest[m]...) {
			s.Order = append(s.Order, task)
			s.Start[task] = now
			now += p.Times[task][m]
			s.End[task], s.Late[task] = now, !onTime(now, p.deadline(task))
			if !s.Late[task] && p.deadline(task) != never {
				s.DeadlinesMet++
			}
		}
		s.Makespan, total = max(s.Makespan, now), total+now
	}
	if s.Makespan > 0 {
		s.Utilisation = min(1, total/float64(p.machines())/s.Makespan)
	}
	slices.SortStableFunc(s.Order, func(a, b int) int { return cmp.Compare(s.Start[a], s.Start[b]) })
	return s
}
