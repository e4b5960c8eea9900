package etc

import (
	"cmp"
	"slices"
)

// nowhere is the machine of a task that has none.
const nowhere = -1

// A shift takes a task from one machine to another.
type shift struct{ task, from, to int }

// dueQueues hold tasks by deadline, for each machine.
type dueQueues [][]int

func (p Problem) dueFirst(a, b int) int {
	if p.Deadlines[a] < p.Deadlines[b] {
		return -1
	}
	return cmp.Or(cmp.Compare(p.Deadlines[a], p.Deadlines[b]), a-b)
}

func (q dueQueues) apply(p Problem, s shift) {
	if s.from != nowhere {
		at := slices.Index(q[s.from], s.task)
		q[s.from] = slices.Delete(q[s.from], at, at+1)
	}
	if s.to != nowhere {
		at, _ := slices.BinarySearchFunc(q[s.to], s.task, p.dueFirst)
		q[s.to] = slices.Insert(q[s.to], at, s.task)
	}
}

// lateness keeps the number of late tasks within the incumbent's allowance as tasks shift. A nil one allows all.
type lateness struct {
	*incumbent
	ready  []float64
	queues dueQueues
	late   []int     // the number of late tasks on each machine
	kept   []float64 // scratch
}

// newLateness starts from an assignment, or from empty machines.
func (in *incumbent) newLateness(assignment []int) *lateness {
	if in.mostLate < 0 {
		return nil
	}
	l := &lateness{incumbent: in, ready: in.emptyLoads()}
	l.queues, l.late = make(dueQueues, in.machines()), make([]int, in.machines())
	for _, task := range in.byDeadline() {
		if assignment != nil && in.Deadlines[task] != never {
			l.queues[assignment[task]] = append(l.queues[assignment[task]], task)
		}
	}
	for m := range l.late {
		l.late[m] = l.count(m)
	}
	return l
}

// count is the number of tasks that Problem.queues would find late on a machine.
func (l *lateness) count(machine int) (late int) {
	end, kept, longest := l.ready[machine], l.kept[:0], 0.0
	steps := 4 * len(l.queues[machine])
	for _, task := range l.queues[machine] {
		t := l.Times[task][machine]
		if onTime(end+t, l.Deadlines[task]) {
			if end, kept = end+t, append(kept, t); t > longest {
				longest = t
			}
			continue
		}
		if late++; t < longest {
			kept[slices.Index(kept, longest)] = t
			end += t - longest
			longest, steps = slices.Max(kept), steps+2*len(kept)
		}
	}
	l.kept = kept
	l.spend(steps)
	return late
}

// allows makes up to two shifts, unless too many tasks would then be late.
func (l *lateness) allows(shifts ...shift) bool {
	if l == nil {
		return true
	}
	machines := make([]int, 0, 4)
	for _, s := range shifts {
		if l.Deadlines[s.task] == never {
			continue
		}
		l.queues.apply(l.Problem, s)
		for _, m := range [...]int{s.from, s.to} {
			if m != nowhere && !slices.Contains(machines, m) {
				machines = append(machines, m)
			}
		}
	}
	var before [4]int
	for i, m := range machines {
		before[i], l.late[m] = l.late[m], l.count(m)
	}
	total := 0
	for _, late := range l.late {
		total += late
	}
	if total <= l.mostLate {
		return true
	}
	for i, m := range machines {
		l.late[m] = before[i]
	}
	for _, s := range shifts {
		if l.Deadlines[s.task] != never {
			l.queues.apply(l.Problem, shift{s.task, s.to, s.from})
		}
	}
	return false
}
