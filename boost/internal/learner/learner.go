// Package learner lets the trainers of detectors boost a family of features.
package learner

import (
	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/internal/search"
)

// Of is the boost.Learner of a searcher.
type Of struct{ search.Searcher }

// Search implements boost.Learner.
func (l Of) Search(round *boost.Round, features []int32) (boost.Split, error) {
	return boost.Split(l.Best(round.Number, round.Weights, features)), nil
}

// Sides implements boost.Learner.
func (l Of) Sides(split boost.Split, below []bool) error {
	return search.Sides(l, search.Split(split), below)
}
