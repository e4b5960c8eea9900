package boost

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/passes"
)

const (
	// MaxDepth is the depth of the deepest tree.
	MaxDepth = 8
	// minToSplit is the number of examples that a leaf needs to be split again, as in OpenCV.
	minToSplit = 11
)

// Node is one split of a tree.
type Node struct {
	// Split has a negative Candidate if it is NoSplit, and then Below equals Above.
	Split Split
	// Below and Above are added to the score of the examples on that side, unless it is split again.
	Below, Above float64
	// Next numbers the nodes that split the sides below and above again. The root is 0, and so means none.
	Next [2]int
}

// tree grows breadth first, by one search for each node. Node k has the leaves 2k below and 2k+1 above.
// Between searches either there are no nodes and the root is next, or pending has a leaf.
type tree struct {
	nodes   []Node
	depths  []int
	leaves  []int32 // the leaf of each example; nil if there are only stumps
	pending []int32 // the leaves that may be split; the first is being searched
}

// grow takes the result of the present search.
func (t *tree) grow(split Split, below passes.Bits, round *Round, maxDepth int) {
	number, depth := len(t.nodes), 1
	if number > 0 && split.Candidate < 0 {
		t.pending = t.pending[1:]
		return
	}
	var sizes [2]int
	if number == 0 {
		clear(t.leaves)
		sizes = t.divide(0, 0, below)
	} else {
		sizes = t.divide(t.pending[0], int32(2*number), below)
	}
	if number > 0 {
		parent := t.pending[0]
		t.nodes[parent/2].Next[parent%2] = number
		depth, t.pending = t.depths[parent/2]+1, t.pending[1:]
	}
	t.nodes, t.depths = append(t.nodes, Node{Split: split}), append(t.depths, depth)
	for side, tally := range [...]Tally{split.Below, round.objective.Total.Minus(split.Below)} {
		if depth < maxDepth && split.Candidate >= 0 && sizes[side] >= minToSplit && min(tally.Pos, tally.Neg) > 0 {
			t.pending = append(t.pending, int32(2*number+side))
		}
	}
}

// divide moves the examples of a leaf to two others, and counts them. It has no branch, as sides are hard to predict.
func (t *tree) divide(leaf, first int32, below passes.Bits) (sizes [2]int) {
	all, above := int32(0), int32(0)
	for i, old := range t.leaves {
		inLeaf, side := -int32(bit(old == leaf)), int32(1-below.At(i))
		t.leaves[i], all, above = old&^inLeaf|(first+side)&inLeaf, all-inLeaf, above+side&inLeaf
	}
	return [2]int{int(all - above), int(above)}
}

// finish returns the nodes with the votes of their leaves, and starts the next tree.
func (t *tree) finish(votes []float64) (root Node, deeper []Node) {
	for k := range t.nodes {
		t.nodes[k].Below, t.nodes[k].Above = votes[2*k], votes[2*k+1]
	}
	if root = t.nodes[0]; len(t.nodes) > 1 {
		deeper = slices.Clone(t.nodes[1:])
	}
	t.nodes, t.depths = t.nodes[:0], t.depths[:0]
	return root, deeper
}
