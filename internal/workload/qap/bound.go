package qap

// bounder computes Gilmore-Lawler bounds, and reuses its buffers.
//
// A node's bound is at most the cost of any permutation below it, and equals the cost at a leaf.
// The reduced costs are never negative, and the bound plus one of them is a bound for that child.
type bounder struct {
	*Problem
	*assigner
	ascending, descending [][]uint8 // The bound pairs A's rows and B's rows in these orders.

	// These describe the latest node: the free indexes, and the least that each pair of them would cost.
	facilities, locations []uint8
	pairs                 []int64

	placed, taken    [MaxSize]bool
	flows, distances []int64
}

func newBounder(p *Problem) *bounder {
	square := func() []int64 { return make([]int64, p.Size*p.Size) }
	return &bounder{
		Problem: p, assigner: newAssigner(p.Size), ascending: columnOrders(p.A, 1), descending: columnOrders(p.B, -1),
		pairs: square(), flows: square(), distances: square(),
	}
}

// bound is no more than the cost of any permutation that makes the moves.
func (b *bounder) bound(moves []move) (fixed int64) {
	clear(b.placed[:b.Size])
	clear(b.taken[:b.Size])
	for _, m := range moves {
		b.placed[m.Facility], b.taken[m.Location] = true, true
		for _, other := range moves {
			fixed += b.A[m.Facility][other.Facility] * b.B[m.Location][other.Location]
		}
	}
	facility, location := func(m move) uint8 { return m.Facility }, func(m move) uint8 { return m.Location }
	b.facilities = gather(b.facilities[:0], b.flows, b.A, b.ascending, &b.placed, moves, facility)
	b.locations = gather(b.locations[:0], b.distances, b.B, b.descending, &b.taken, moves, location)
	n, width := len(b.facilities), b.Size+len(moves)
	for i := range n {
		flows := b.flows[i*width:][:width]
		for j := range n {
			b.pairs[i*n+j] = dot(flows, b.distances[j*width:][:width])
		}
	}
	return fixed + b.solve(b.pairs, n)
}

// gather lists the free indexes of one matrix, and writes a vector for each: its diagonal entry,
// its entries to and from the moves, and those to the other free indexes in order. The product of
// a facility's vector and a location's is then the least that the pair can cost. There are
// size - len(moves) vectors of size + len(moves) entries, so they fit into a square.
func gather(free []uint8, vectors []int64, matrix [][]int64, orders [][]uint8,
	used *[MaxSize]bool, moves []move, index func(move) uint8) []uint8 {
	vectors = vectors[:0]
	for i, row := range matrix {
		if used[i] {
			continue
		}
		free, vectors = append(free, uint8(i)), append(vectors, row[i])
		for _, m := range moves {
			k := index(m)
			vectors = append(vectors, row[k], matrix[k][i])
		}
		for _, k := range orders[i] {
			if !used[k] {
				vectors = append(vectors, row[k])
			}
		}
	}
	return free
}

func dot(a, b []int64) (sum int64) {
	b = b[:len(a)]
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// reducedCost is how much the latest bound grows at least, if the i-th free facility takes the j-th free location.
func (b *bounder) reducedCost(i, j int) int64 {
	return b.pairs[i*len(b.facilities)+j] - b.rowPrice[i] - b.columnPrice[j]
}
