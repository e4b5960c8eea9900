package kernel

import (
	"cmp"
	"slices"
)

// referenceCut is the plain search of one feature: sort, then try every threshold.
func referenceCut(o Objective, feature int, values []float32, weights []int32) Cut {
	order := make([]int, len(weights))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	best := Constant
	var below Tally
	for rank, i := range order {
		if rank > 0 && values[order[rank-1]] < values[i] {
			if cut := (Cut{feature, values[i], below}); o.Better(cut, best) {
				best = cut
			}
		}
		below.Add(weights[i])
	}
	return best
}
