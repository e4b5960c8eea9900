package balance

import (
	"cmp"
	"math"
	"slices"
)

// balancedShares returns shares in proportion to speed, and the makespan that they give.
func balancedShares(speeds []float64, sum float64, items int) (targets []float64, balanced float64) {
	// Items are whole, so judge by the shares as they will be rounded.
	targets = wholeShares(speeds, sum, items)
	for i, target := range targets {
		if target > 0 {
			balanced = max(balanced, target/speeds[i])
		}
	}
	return targets, balanced
}

// proposeTargets proposes the moves to the targets, unless they save too little.
func proposeTargets(holdings []Holding, targets []float64, slowest, balanced, tolerance float64) proposal {
	if slowest < balanced*(1+tolerance) {
		return proposal{}
	}
	return proposal{moves: transfers(holdings, targets), saving: slowest - balanced}
}

// wholeShares divides items by speed, and gives the leftovers to those who finish them first.
func wholeShares(speeds []float64, sum float64, items int) []float64 {
	shares, order, left := make([]float64, len(speeds)), make([]int, len(speeds)), items
	for i, speed := range speeds {
		shares[i], order[i] = math.Floor(float64(items)*speed/sum), i
		left -= int(shares[i])
	}
	finish := func(i int) float64 { return (shares[i] + 1) / speeds[i] }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(finish(a), finish(b)) })
	for _, i := range order[:max(0, min(left, len(order)))] {
		shares[i]++
	}
	return shares
}
