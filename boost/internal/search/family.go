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
	"github.com/gridboost/gridboost/boost/internal/passes"
	"github.com/gridboost/gridboost/boost/lbp"
	"github.com/gridboost/gridboost/sched/farm"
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
	// Bind keeps what it derives in memory from one call of alloc, and reads the pixels only while it fills that.
	Bind(images haar.Images, isa simd.ISA, alloc Alloc) (Family, error)
}

// Alloc returns read-only memory. Unless another rank has done so, it first has fill write into the zeroed memory.
type Alloc func(size int, fill func(memory []byte)) ([]byte, error)

// Private is the Alloc of memory that nobody shares. It cannot fail.
var Private = SharedAlloc(farm.Place{}, "", 0)

// SharedAlloc allocates with farm.Place.SharedBytes.
func SharedAlloc(place farm.Place, name string, version int) Alloc {
	return func(size int, fill func([]byte)) ([]byte, error) {
		return place.SharedBytes(name, version, size, func(memory []byte) error {
			kernel.PreferHugePages(memory)
			fill(memory)
			return nil
		})
	}
}

// Searcher is a boost.Learner in terms that do not need package boost.
type Searcher interface {
	Len() int
	// Best is Learner.Search. It reads the weights again only when the number of the round changes.
	// The split's rule is valid until the next call.
	Best(round int, weights, features []int32) Split
	// Prepare does the part of Best that later rounds profit from, for features that Best gets in this round.
	Prepare(round int, weights, features []int32)
	// ShareBounds makes Best and Prepare call exchange after every small step. Best then splits nothing
	// if another worker has a split that is strictly better than its own.
	ShareBounds(exchange farm.Exchange)
	// Divide is Learner.Sides for a set that is empty.
	Divide(split Split, below passes.Bits) error
	// Passes are those of the searcher's instruction set.
	Passes() passes.ISA
	Release(features []int32)
	// Survivors counts the features that had to be searched exactly, over all rounds.
	Survivors() int
}

// Sides is Learner.Sides.
func Sides(s Searcher, split Split, below []bool) error {
	set := passes.NewBits(len(below))
	err := s.Divide(split, set)
	for i := range below {
		below[i] = set.At(i) == 1
	}
	return err
}

// Shared is farm.Shared for a build that may fail.
func Shared[T any](place farm.Place, name string, version int, build func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	built := farm.Shared(place, name, version, func() (o outcome) {
		o.value, o.err = build()
		return o
	})
	return built.value, built.err
}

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
	// Index is the feature of a family that only numbers them.
	Index int
}
