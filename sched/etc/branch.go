package etc

import "slices"

const mostTasksToBranch = 64

// A branching is the state of a depth-first branch and bound on the makespan.
type branching struct {
	*incumbent
	order     []int // the tasks, costliest first
	trial     []int
	ends      []float64
	lateness  *lateness
	nodesLeft int
}

// branchAndBound looks at every assignment that could beat the incumbent, and reports whether the given number of
// nodes was enough. A node's bound is that of the pricing plus the reduced costs of the tasks placed so far.
func (in *incumbent) branchAndBound(nodes int) bool {
	b := branching{in, indices(in.tasks()), make([]int, in.tasks()), in.emptyLoads(), in.newLateness(nil), nodes}
	slices.SortFunc(b.order, byKey(func(task int) float64 { return -in.leastCost[task] }))
	return b.descend(0, in.pricing.bound)
}

func (b *branching) descend(depth int, bound float64) (finished bool) {
	if b.optimal() || slices.Max(b.ends) > b.limit() {
		return true
	}
	if depth == b.tasks() {
		b.offer(b.trial)
		return true
	}
	if b.nodesLeft--; b.nodesLeft < 0 || !b.spend(8*b.machines()) {
		return false
	}
	task := b.order[depth]
	for m, t := range b.Times[task] {
		before, raised := b.ends[m], bound+b.reducedCost(task, m)
		if before+t > b.limit() || raised*(1-rounding/2) > b.limit() {
			continue
		}
		if !b.lateness.allows(shift{task, nowhere, m}) {
			continue
		}
		b.trial[task], b.ends[m] = m, before+t
		if !b.descend(depth+1, raised) {
			return false
		}
		b.ends[m] = before
		b.lateness.allows(shift{task, m, nowhere})
	}
	return true
}
