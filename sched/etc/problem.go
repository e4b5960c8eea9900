package etc

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

var never = math.Inf(1)

// MaxTime bounds finite times, so that no sum or square of them overflows.
const MaxTime = 1e100

// A Problem is a set of tasks to be run, each whole on one machine. All times are in one unit and count from 0.
type Problem struct {
	Times     [][]float64 // [task][machine]; +Inf means that the machine cannot run the task
	Deadlines []float64   // nil, or one a task; +Inf is none, and one in the past is simply missed
	Ready     []float64   // nil, or when each machine is free
}

// Check reports the first thing that makes p meaningless.
func (p Problem) Check() error {
	if p.Deadlines != nil && len(p.Deadlines) != len(p.Times) {
		return fmt.Errorf("%d deadlines for %d tasks", len(p.Deadlines), len(p.Times))
	}
	if len(p.Times) > 0 && p.Ready != nil && len(p.Ready) != p.machines() {
		return fmt.Errorf("%d ready times for %d machines", len(p.Ready), p.machines())
	}
	for machine, t := range p.Ready {
		if !(t >= 0 && t <= MaxTime) {
			return fmt.Errorf("machine %d is ready at %g, which is not between 0 and %g", machine, t, MaxTime)
		}
	}
	for task, row := range p.Times {
		if len(row) != p.machines() {
			return fmt.Errorf("task %d has %d times, but task 0 has %d", task, len(row), p.machines())
		}
		runnable := false
		for machine, t := range row {
			if t >= 0 && t <= MaxTime {
				runnable = true
			} else if t != never {
				return fmt.Errorf("task %d takes %g on machine %d, which is not between 0 and %g",
					task, t, machine, MaxTime)
			}
		}
		if !runnable {
			return fmt.Errorf("no machine can run task %d", task)
		}
		if math.IsNaN(p.deadline(task)) {
			return fmt.Errorf("the deadline of task %d is not a number", task)
		}
	}
	return nil
}

func (p Problem) tasks() int    { return len(p.Times) }
func (p Problem) machines() int { return len(p.Times[0]) }

func (p Problem) deadline(task int) float64 {
	if p.Deadlines == nil {
		return never
	}
	return p.Deadlines[task]
}

// emptyLoads returns, in a new slice, when each machine ends if it gets no task.
func (p Problem) emptyLoads() []float64 {
	loads := make([]float64, p.machines())
	copy(loads, p.Ready)
	return loads
}

// loads returns when each machine ends.
func (p Problem) loads(assignment []int) []float64 {
	loads := p.emptyLoads()
	for task, machine := range assignment {
		loads[machine] += p.Times[task][machine]
	}
	return loads
}

func (p Problem) makespan(assignment []int) float64 { return slices.Max(p.loads(assignment)) }

// shorter returns the assignment that ends first, and a if they tie.
func (p Problem) shorter(a, b []int) []int {
	if p.makespan(b) < p.makespan(a) {
		return b
	}
	return a
}

// earliest returns the first machine on which a task with these times would end soonest, and when.
func earliest(times, loads []float64) (machine int, end float64) {
	end = never
	for m, t := range times {
		if loads[m]+t < end {
			machine, end = m, loads[m]+t
		}
	}
	return machine, end
}

// byKey orders tasks or machines by a key, and by their numbers where the keys tie.
func byKey(key func(int) float64) func(a, b int) int {
	return func(a, b int) int { return cmp.Or(cmp.Compare(key(a), key(b)), a-b) }
}

// indices returns 0, 1, ..., n-1.
func indices(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
