package qap

import (
	"cmp"
	"slices"
)

// The search has two invariants. Every permutation that beats the incumbent lies below an open node.
// A node's children and their order depend on its moves alone, so pruning never changes the tree's shape.

// move puts a facility at a location. Turn is its place among the branches of its node.
type move struct{ Facility, Location, Turn uint8 }

// node is a part of the search tree, none of whose permutations costs less than Bound.
type node struct {
	Moves []move
	Bound int64
}

// incumbent is the best permutation known. Moves is its leaf, or empty if a heuristic found it.
type incumbent struct {
	Cost      int64
	Locations []uint8
	Moves     []move
}

// beatenBy reports whether a node could hold a better permutation. Among equal costs the leaf
// furthest left is better. As the tree's shape does not depend on the incumbent, the answer is
// then the same in whatever order the nodes are searched.
func (best *incumbent) beatenBy(bound int64, moves []move) bool {
	if bound != best.Cost {
		return bound < best.Cost
	}
	byTurn := func(a, b move) int { return cmp.Compare(a.Turn, b.Turn) }
	return len(best.Moves) > 0 && slices.CompareFunc(moves, best.Moves, byTurn) < 0
}

// explore searches depth first from a node, for at most grain nodes, and returns those left open.
func (b *bounder) explore(from node, best *incumbent, grain int) (open []node, explored int) {
	open = []node{from}
	for len(open) > 0 && explored < grain {
		n := open[len(open)-1]
		if open = open[:len(open)-1]; !best.beatenBy(n.Bound, n.Moves) {
			continue
		}
		explored++
		switch bound := b.bound(n.Moves); {
		case !best.beatenBy(bound, n.Moves):
		case len(n.Moves) == b.Size:
			*best = incumbent{bound, make([]uint8, b.Size), n.Moves}
			for _, m := range n.Moves {
				best.Locations[m.Facility] = m.Location
			}
		default:
			open = b.branch(open, n.Moves, bound, best)
		}
	}
	return slices.DeleteFunc(open, func(n node) bool { return !best.beatenBy(n.Bound, n.Moves) }), explored
}

// branch appends the children of the node that was bounded last, the most promising one last.
func (b *bounder) branch(open []node, moves []move, bound int64, best *incumbent) []node {
	type child struct {
		i, j        int
		reducedCost int64
	}
	var buffer [32]child
	children := buffer[:0]
	line, isRow := b.branchingLine()
	for other := range b.facilities {
		c := child{i: line, j: other}
		if !isRow {
			c = child{i: other, j: line}
		}
		c.reducedCost = b.reducedCost(c.i, c.j)
		children = append(children, c)
	}
	slices.SortStableFunc(children, func(a, b child) int { return cmp.Compare(a.reducedCost, b.reducedCost) })
	for turn, c := range slices.Backward(children) {
		if bound+c.reducedCost > best.Cost {
			continue
		}
		next := append(slices.Clip(moves), move{b.facilities[c.i], b.locations[c.j], uint8(turn)})
		open = append(open, node{next, bound + c.reducedCost})
	}
	return open
}

// branchingLine picks the free facility (a row) or location whose branches raise the bound most in all.
func (b *bounder) branchingLine() (line int, isRow bool) {
	most := int64(-1)
	for i := range b.facilities {
		var row, column int64
		for j := range b.facilities {
			row, column = row+b.reducedCost(i, j), column+b.reducedCost(j, i)
		}
		if row > most {
			most, line, isRow = row, i, true
		}
		if column > most {
			most, line, isRow = column, i, false
		}
	}
	return line, isRow
}
