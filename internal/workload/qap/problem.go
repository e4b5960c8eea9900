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

// prepared is a problem with each row's columns in the order in which the bound pairs them.
type prepared struct {
	*Problem
	ascending, descending [][]uint8 // These order A's rows and B's rows, without the diagonal.
}

func prepare(p *Problem) *prepared {
	order := func(matrix [][]int64, sign int) (orders [][]uint8) {
		for i, row := range matrix {
			var columns []uint8
			for k := range row {
				if k != i {
					columns = append(columns, uint8(k))
				}
			}
			slices.SortFunc(columns, func(a, b uint8) int { return sign * cmp.Compare(row[a], row[b]) })
			orders = append(orders, columns)
		}
		return orders
	}
	return &prepared{p, order(p.A, 1), order(p.B, -1)}
}
