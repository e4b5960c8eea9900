package etc

import (
	"slices"
	"sort"
)

const mostOpenNodes = 1024

// A node has machines for the first depth tasks.
type node struct {
	parent         *node
	machine, depth int
	loads          []float64 // dropped once the node is expanded
	estimate       float64   // a lower bound on the makespans below the node
}

// An estimator bounds the makespans below a node.
type estimator struct {
	*search
	least        []float64 // each task's shortest time
	leastFrom    []float64 // the sum of those from each task on
	longestFirst []int
}

func newEstimator(s *search) estimator {
	e := estimator{s, make([]float64, s.tasks()), make([]float64, s.tasks()+1), indices(s.tasks())}
	for task := s.tasks() - 1; task >= 0; task-- {
		e.least[task] = slices.Min(s.Times[task])
		e.leastFrom[task] = e.leastFrom[task+1] + e.least[task]
	}
	slices.SortFunc(e.longestFirst, byKey(func(task int) float64 { return -e.least[task] }))
	return e
}

// estimate is the greatest of the makespan so far, the mean load if all other tasks take their shortest
// times, and the latest of those tasks' earliest ends. It gives up once it has reached the limit.
func (e estimator) estimate(loads []float64, depth int, limit float64) float64 {
	total, makespan := e.leastFrom[depth], 0.0
	for _, load := range loads {
		if total += load; load > makespan {
			makespan = load
		}
	}
	estimate, steps := max(makespan, total/float64(len(loads))), len(loads)
	for _, task := range e.longestFirst {
		if makespan+e.least[task] <= estimate || estimate >= limit {
			break
		}
		if steps++; task >= depth {
			_, end := earliest(e.Times[task], loads)
			estimate, steps = max(estimate, end), steps+len(loads)
		}
	}
	e.spend(steps)
	return estimate
}

// aStar expands the node with the least estimate, and prunes those with the greatest from a full tree.
func aStar(s *search) []int {
	e, trial := newEstimator(s), s.emptyLoads()
	open := []*node{{loads: s.emptyLoads()}} // the next to expand is last
	for {
		parent := open[len(open)-1]
		if parent.depth == s.tasks() || s.expired {
			return s.complete(parent)
		}
		open = open[:len(open)-1]
		for machine, t := range s.Times[parent.depth] {
			limit := never
			if len(open) == mostOpenNodes {
				limit = open[0].estimate
			}
			copy(trial, parent.loads)
			trial[machine] += t
			estimate := e.estimate(trial, parent.depth+1, limit)
			if estimate >= limit {
				continue
			}
			child := &node{parent, machine, parent.depth + 1, slices.Clone(trial), estimate}
			at := sort.Search(len(open), func(i int) bool { return open[i].estimate < estimate })
			open = slices.Insert(open, at, child)
			open = open[max(0, len(open)-mostOpenNodes):]
			s.spend(mostOpenNodes / 4)
		}
		parent.loads = nil
	}
}

// complete returns a node's assignment, with the tasks that it leaves open placed by mct.
func (p Problem) complete(n *node) []int {
	assignment := make([]int, n.depth, p.tasks())
	if n.depth < p.tasks() {
		assignment = append(assignment, mct(Problem{Times: p.Times[n.depth:], Ready: n.loads})...)
	}
	for ; n.parent != nil; n = n.parent {
		assignment[n.depth-1] = n.machine
	}
	return assignment
}
