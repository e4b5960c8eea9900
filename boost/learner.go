package boost

import (
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/search"
)

// Learner is a pool of candidates, numbered from 0, each of which can be fitted to split the
// examples in two. Every rank has its own, and they must all give the same answers.
// Its methods are called one at a time.
type Learner interface {
	// Len is the number of candidates.
	Len() int
	// Search fits the candidates to the round's weights and returns the best split by
	// Round.Better, or NoSplit. A round may bring several calls, each with other candidates.
	// It may keep what it prepares for them until Release.
	Search(round *Round, candidates []int32) (Split, error)
	// Sides sets below[i] for each example that a split, found on any rank, puts below.
	Sides(split Split, below []bool) error
	// Release says that the candidates have gone to another rank, or out of the pool.
	Release(candidates []int32)
}

// Tally is the integer weight of each class in a set of examples, in the int64 fields Pos and Neg.
// Its method Add(weight int32) counts one of a Round's Weights; Plus and Minus combine two tallies.
type Tally = kernel.Tally

// Split is a fitted candidate.
type Split struct {
	// Candidate is its number in the pool.
	Candidate int
	// Rule is whatever else the Learner needs to repeat the split, such as a threshold.
	Rule []byte
	// Below is the weight that it puts below. It must agree exactly with Sides.
	Below Tally
}

// NoSplit leaves all examples on one side. It is always a candidate, and wins ties.
var NoSplit = Split{Candidate: -1}

// Round is what a Learner sees of one round.
type Round struct {
	// Number counts the searches from 1. A round has one for each node of its tree.
	Number int
	// Weights has one for each example, and must not be changed. They sum in magnitude to at most
	// about 2^30. Those of the negative class are negated, and an example that is left out has 0.
	Weights   []int32
	objective kernel.Objective
}

// Better reports whether a beats b: by the variant's loss, and then by the lower candidate.
func (r *Round) Better(a, b Split) bool {
	order := r.objective.Compare(a.Below, b.Below)
	return order < 0 || order == 0 && a.Candidate < b.Candidate
}

func decodeSplit(b []byte) (Split, error) {
	split, err := search.DecodeSplit(b)
	return Split(split), err
}

// builtIn is the Learner of one of this module's families of features.
type builtIn struct{ search.Searcher }

func (l builtIn) Search(round *Round, candidates []int32) (Split, error) {
	return Split(l.Best(round.Number, round.Weights, candidates)), nil
}

func (l builtIn) Sides(split Split, below []bool) error {
	return search.Sides(l, search.Split(split), below)
}
