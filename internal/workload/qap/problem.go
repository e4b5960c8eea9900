// Package qap solves the quadratic assignment problem by branch and bound, as tasks on the farm.
package qap

import (
	"cmp"
	"slices"
)

// MaxSize is that of QAPLIB's largest instance. It lets a facility or a location fit into a byte.
const MaxSize = 256

// Problem asks for the permutation p with the least sum of A[i][k] × B[p[i]][p[k]].
// A's indexes are called facilities here, and B's locations.
type Problem struct {
	Size int
	A, B [][]int64
}

// Cost is that of a permutation, which counts from 0.
func (p *Problem) Cost(locations []uint8) (cost int64) {
	for i, row := range p.A {
		to := p.B[locations[i]]
		for k, a := range row {
			cost += a * to[locations[k]]
		}
	}
	return cost
}

// columnOrders sorts each row's columns by their entries times the sign, and leaves out the diagonal.
func columnOrders(matrix [][]int64, sign int) [][]uint8 {
	orders := make([][]uint8, len(matrix))
	for i, row := range matrix {
		for k := range row {
			if k != i {
				orders[i] = append(orders[i], uint8(k))
			}
		}
		slices.SortFunc(orders[i], func(a, b uint8) int { return sign * cmp.Compare(row[a], row[b]) })
	}
	return orders
}
