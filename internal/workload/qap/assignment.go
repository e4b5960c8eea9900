package qap

import "math"

// assigner solves linear assignment problems by shortest augmenting paths, and keeps its buffers.
type assigner struct {
	// After solve, cost[i][j] - rowPrice[i] - columnPrice[j] is never negative, and 0 along the assignment.
	rowPrice, columnPrice []int64

	rowOf, from []int // These are indexed by column.
	columnOf    []int
	distance    []int64
	columns     []int // The columns that the search has settled come first.
}

func newAssigner(size int) *assigner {
	return &assigner{
		rowPrice: make([]int64, size), columnPrice: make([]int64, size), distance: make([]int64, size),
		rowOf: make([]int, size), from: make([]int, size), columnOf: make([]int, size), columns: make([]int, size),
	}
}

// solve returns the least cost of an assignment in a matrix of n rows.
func (a *assigner) solve(cost []int64, n int) (total int64) {
	const none = -1
	for j := range n {
		a.rowOf[j], a.columnOf[j] = none, none
	}
	for j := range n { // Each column goes to its cheapest row, if that is free.
		cheapest := 0
		for i := 1; i < n; i++ {
			if cost[i*n+j] < cost[cheapest*n+j] {
				cheapest = i
			}
		}
		if a.columnPrice[j] = cost[cheapest*n+j]; a.columnOf[cheapest] == none {
			a.rowOf[j], a.columnOf[cheapest] = cheapest, j
		}
	}
	for i := range n {
		if a.columnOf[i] == none {
			a.augment(cost, n, i)
		}
	}
	for i, j := range a.columnOf[:n] {
		a.rowPrice[i] = cost[i*n+j] - a.columnPrice[j]
		total += cost[i*n+j]
	}
	return total
}

// augment gives a free row a column, along the cheapest path that ends in a free column.
func (a *assigner) augment(cost []int64, n, free int) {
	columns, distance, price := a.columns[:n], a.distance[:n], a.columnPrice[:n]
	for j := range columns {
		columns[j], distance[j] = j, math.MaxInt64
	}
	row, offset, settled := free, int64(0), 0
	var end int
	for {
		costs, nearest, least := cost[row*n:][:n], settled, int64(math.MaxInt64)
		for at := settled; at < n; at++ {
			j := columns[at]
			if d := offset + costs[j] - price[j]; d < distance[j] {
				distance[j], a.from[j] = d, row
			}
			if distance[j] < least {
				nearest, least = at, distance[j]
			}
		}
		end = columns[nearest]
		columns[settled], columns[nearest] = end, columns[settled]
		if row = a.rowOf[end]; row < 0 {
			break
		}
		settled, offset = settled+1, least-(cost[row*n+end]-price[end])
	}
	for _, j := range columns[:settled] {
		price[j] += distance[j] - distance[end]
	}
	for row != free {
		row = a.from[end]
		a.rowOf[end], a.columnOf[row], end = row, end, a.columnOf[row]
	}
}
