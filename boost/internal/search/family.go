// Package search defines a family of features, joins families to the kernel, and plans their memory.
//
// There are three levels. An ImagePool lists the features of a window. A Family is a pool together
// with what it derives from one set of examples, such as integral images. Both are read-only, so the
// ranks of one process may share them. A Searcher holds all that changes, and belongs to one rank.
package search

import (
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/lbp"
)

// Family is a pool of features, numbered from 0, on one set of examples. It is safe for concurrent use.
type Family interface {
	NewSearcher(opts kernel.Options) Searcher
	// Stump describes a split that a searcher has found. A split of nothing gets feature 0.
	Stump(split Split) Stump
}

// ImagePool is the features of one window, before there are images to evaluate them on.
type ImagePool interface {
	Len() int
	// Normalization is the one that the features use, which may not be the one that was asked for.
	Normalization() haar.Normalization
	// Demand is the memory for training on so many images, their pixels included.
	Demand(images int) Demand
	Bind(images haar.Images, isa simd.ISA) Family
}

// Searcher is a boost.Learner in terms that do not need package boost.
type Searcher interface {
	Len() int
	// Best is Learner.Search. It reads the weights again only when the number of the round changes.
	Best(round int, weights, features []int32) Split
	// Divide is Learner.Sides.
	Divide(split Split, below []bool) error
	Release(features []int32)
	// Survivors counts the features that had to be searched exactly, over all rounds.
	Survivors() int
}

// Split converts to boost.Split. Its Rule goes into checkpoints, so each encoding of it is a stored format.
type Split struct {
	Candidate int
	Rule      []byte
	Below     kernel.Tally
}

var noSplit = Split{Candidate: -1}

// Stump has the fields of boost.Stump and boost.Feature that describe a split. Each family sets its own.
type Stump struct {
	Rects      haar.Feature
	Tilted     bool
	LBP        *lbp.Feature
	Column     *string
	Threshold  float64
	Codes      *kernel.CodeSet
	Categories []string
	Missing    string
}
