package onnx

import (
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost"
)

// treesPerOperator bounds the memory that a row takes at run time, as each tree of an operator has its own output.
const treesPerOperator = 64

// sumVotes returns a column with the sum of the trees' votes, added in their order as Model.Predict does.
// The tree operator only finds the leaves. Its own sums come out as float32, and ONNX Runtime adds them in an order
// that depends on its threads, which would change the label where votes tie or cancel.
func sumVotes(g *graph, in inputs, trees []*boost.Stump) string {
	var votes []string
	for group := range slices.Chunk(trees, treesPerOperator) {
		var e ensemble
		for _, tree := range group {
			e.addTree(tree)
		}
		matrix, splits := in.feed(e.stumps)
		leaves := g.apply("TreeEnsembleRegressor", []string{matrix}, e.attributes(splits)...)
		votes = append(votes, g.lookUp(doubleTensor(e.votes...), g.cast(leaves, typeInt64)))
	}
	// With the sums after all the votes in the file, ONNX Runtime frees each group's votes before it finds the next.
	var sum []string
	for _, group := range votes {
		running := g.apply("CumSum", []string{g.concat(append(sum, group)...), g.constant(intScalar(1))})
		sum = []string{g.pick(running, -1)}
	}
	return sum[0]
}

// split is a stump's test on a column of the matrix that the tree operator gets. True means below.
type split struct {
	column         int
	mode           string
	threshold      float64
	missingIsBelow bool
}

// numberSplit keeps the rule that values beyond ±largest, infinite ones included, count as ±largest.
func numberSplit(s *boost.Stump, column int) split {
	const largest = math.MaxFloat64 * (1 - 0x1p-52)
	test := split{column, "BRANCH_LT", s.Threshold, s.Missing == boost.Below}
	if s.Threshold > largest {
		test.mode, test.threshold = "BRANCH_LEQ", math.Inf(1)
	} else if s.Threshold <= -largest {
		test.threshold = math.Inf(-1)
	}
	return test
}

// ensemble holds trees as TreeEnsembleRegressor lists them. Each tree is a target, whose value is an index into votes.
type ensemble struct {
	trees, root int // root is where the latest tree begins among the nodes.
	// These have an entry for each node.
	treeIDs, nodeIDs, ifBelow, ifAbove []int
	// These have an entry for each branch.
	stumps   []*boost.Stump
	branches []int
	// These have an entry for each leaf.
	leafTrees, leafIDs []int
	votes              []float64
}

func (e *ensemble) addTree(s *boost.Stump) {
	e.root = len(e.nodeIDs)
	e.addNode(s, 0)
	e.trees++
}

// addNode adds a subtree, or a leaf with that vote if s is nil, and returns its number within the tree.
func (e *ensemble) addNode(s *boost.Stump, vote float64) int {
	if s != nil && s.IsConstant() {
		return e.addNode(nil, s.Above)
	}
	at := len(e.nodeIDs)
	id := at - e.root
	e.treeIDs, e.nodeIDs = append(e.treeIDs, e.trees), append(e.nodeIDs, id)
	e.ifBelow, e.ifAbove = append(e.ifBelow, 0), append(e.ifAbove, 0)
	if s == nil {
		e.leafTrees, e.leafIDs, e.votes = append(e.leafTrees, e.trees), append(e.leafIDs, id), append(e.votes, vote)
		return id
	}
	e.stumps, e.branches = append(e.stumps, s), append(e.branches, at)
	above, below := e.addNode(s.IfAbove, s.Above), e.addNode(s.IfBelow, s.Below)
	e.ifAbove[at], e.ifBelow[at] = above, below
	return id
}

// attributes takes a split for each of the stumps.
func (e *ensemble) attributes(splits []split) []message {
	n := len(e.nodeIDs)
	modes, thresholds := slices.Repeat([]string{"LEAF"}, n), make([]float64, n)
	columns, missingIsBelow := make([]int, n), make([]int, n)
	for i, s := range splits {
		at := e.branches[i]
		if modes[at], columns[at], thresholds[at] = s.mode, s.column, s.threshold; s.missingIsBelow {
			missingIsBelow[at] = 1
		}
	}
	leaves := make([]float64, len(e.votes))
	for i := range leaves {
		leaves[i] = float64(i)
	}
	return []message{
		intAttribute("n_targets", e.trees),
		intsAttribute("nodes_treeids", e.treeIDs),
		intsAttribute("nodes_nodeids", e.nodeIDs),
		stringsAttribute("nodes_modes", modes),
		intsAttribute("nodes_featureids", columns),
		tensorAttribute("nodes_values_as_tensor", doubleTensor(thresholds...)),
		intsAttribute("nodes_missing_value_tracks_true", missingIsBelow),
		intsAttribute("nodes_truenodeids", e.ifBelow),
		intsAttribute("nodes_falsenodeids", e.ifAbove),
		intsAttribute("target_treeids", e.leafTrees),
		intsAttribute("target_nodeids", e.leafIDs),
		intsAttribute("target_ids", e.leafTrees),
		tensorAttribute("target_weights_as_tensor", doubleTensor(leaves...)),
	}
}
