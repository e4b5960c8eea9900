package tablepool

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/passes"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/sched/farm"
)

// Searcher searches numbers for a threshold and categories for a set, and takes the better split.
type Searcher struct {
	*search.Thresholds
	bank       *Bank
	categories *search.CodeSets // nil if no column has categories
	loss       simd.Loss

	numeric, categorical []int32 // the features of the present search
}

// NewSearcher implements search.Family with a *Searcher. Categories get at most half of the memory.
func (b *Bank) NewSearcher(opts kernel.Options) search.Searcher {
	s, categorical := &Searcher{bank: b, loss: opts.Loss}, 0
	for _, c := range b.table.Columns {
		if c.Categories != nil {
			categorical++
		}
	}
	if categorical > 0 {
		share := opts
		share.Memory = min(opts.Memory/2, kernel.MeasureSets(b.Examples(), 0, categorical, opts).Prepared)
		s.categories = search.NewCodeSets(b, share)
		opts.Memory -= share.Memory
	}
	s.Thresholds = search.NewThresholds(b, opts)
	s.Threshold = s.threshold
	return s
}

func (s *Searcher) ShareBounds(exchange farm.Exchange) {
	if s.Thresholds.ShareBounds(exchange); s.categories != nil {
		s.categories.ShareBounds(exchange)
	}
}

// partition puts each feature into s.numeric or s.categorical.
func (s *Searcher) partition(features []int32) {
	s.numeric, s.categorical = s.numeric[:0], s.categorical[:0]
	for _, feature := range features {
		if s.bank.isCategorical(feature) {
			s.categorical = append(s.categorical, feature)
		} else {
			s.numeric = append(s.numeric, feature)
		}
	}
}

func (s *Searcher) Prepare(round int, weights, features []int32) {
	s.partition(features)
	if s.Thresholds.Prepare(round, weights, s.numeric); s.categories != nil {
		s.categories.Prepare(round, weights, s.categorical)
	}
}

func (s *Searcher) Best(round int, weights, features []int32) search.Split {
	if s.categories == nil {
		return s.Thresholds.Best(round, weights, features)
	}
	s.partition(features)
	a, b := s.Thresholds.Best(round, weights, s.numeric), s.categories.Best(round, weights, s.categorical)
	objective := kernel.Objective{Loss: s.loss}
	for _, w := range weights {
		objective.Total.Add(w)
	}
	if cmp.Or(objective.Compare(a.Below, b.Below), a.Candidate-b.Candidate) < 0 {
		return a
	}
	return b
}

// threshold goes back from ranks to the table's values. With only missing values on one side, it is
// the largest number of that sign.
func (s *Searcher) threshold(feature int, lower, upper float32) float64 {
	_, cells := s.bank.column(feature)
	ranks := s.bank.ranksOf(feature)
	below, above := slices.Index(ranks, lower), slices.Index(ranks, upper)
	switch {
	case below < 0:
		return -math.MaxFloat64
	case above < 0:
		return math.MaxFloat64
	}
	return search.Midpoint(kernel.Finite(cells[below]), kernel.Finite(cells[above]))
}

func (s *Searcher) Divide(split search.Split, below passes.Bits) error {
	if s.bank.isCategorical(int32(split.Candidate)) {
		return s.categories.Divide(split, below)
	}
	return s.bank.divideNumbers(split, below)
}

func (s *Searcher) Release(features []int32) {
	if s.Thresholds.Release(features); s.categories != nil {
		s.categories.Release(features)
	}
}

// TiedColumns names the other columns whose best split was as good as this one in the latest search.
// It needs kernel.Options.Ties.
func (s *Searcher) TiedColumns(objective kernel.Objective, split search.Split) (names []string) {
	var columns []int32
	winner := s.bank.candidates[split.Candidate].column
	add := func(best kernel.Tally, features []int) {
		for _, f := range features {
			if column := s.bank.candidates[f].column; column != winner && objective.Compare(best, split.Below) == 0 {
				columns = append(columns, column)
			}
		}
	}
	if add(s.Ties()); s.categories != nil {
		add(s.categories.Ties())
	}
	slices.Sort(columns)
	for _, column := range slices.Compact(columns) {
		names = append(names, s.bank.table.Columns[column].Name)
	}
	return names
}
