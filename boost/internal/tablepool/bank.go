// Package tablepool is the family of features that are the columns of a table.
package tablepool

import (
	"slices"
	"sync"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/passes"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/boost/table"
)

// missingCode is the category of a missing value.
const missingCode = table.MaxCategories

// candidate is a column with the side for its missing values. A column of numbers that has missing
// values is two neighbouring candidates, the first of which puts them above.
type candidate struct {
	column       int32
	missingBelow bool
}

// Bank is the search.Family of a table. The kernel sees numbers as their ranks, which fit into a
// float32, and categories as codes.
type Bank struct {
	table      *table.Table
	candidates []candidate
	ranks      []float32   // laid out as the cells
	ranked     []sync.Once // a column is ranked when it is first needed
	rankers    sync.Pool
}

// Demand is the memory for training on a table, its cells included.
func Demand(t *table.Table) search.Demand {
	const cellBytes = 8 + 4 // a cell and its rank
	const columnBytes = 160 // a name, twice, and the candidates
	data := int64(len(t.Columns)) * (cellBytes*int64(t.Rows) + columnBytes)
	return search.Demand{Examples: t.Rows, Features: len(t.Columns), Data: data, Measure: kernel.Measure}
}

// NewBank lists the candidates of a table, which must not change afterwards.
func NewBank(t *table.Table) *Bank {
	b := &Bank{table: t, ranks: make([]float32, len(t.Cells)), ranked: make([]sync.Once, len(t.Columns))}
	b.rankers.New = func() any { return new(kernel.Ranker) }
	for j, c := range t.Columns {
		b.candidates = append(b.candidates, candidate{int32(j), false})
		if c.Categories == nil && slices.ContainsFunc(t.Values(j), table.IsMissing) {
			b.candidates = append(b.candidates, candidate{int32(j), true})
		}
	}
	return b
}

func (b *Bank) Examples() int { return b.table.Rows }
func (b *Bank) Features() int { return len(b.candidates) }

func (b *Bank) column(feature int) (table.Column, []float64) {
	j := int(b.candidates[feature].column)
	return b.table.Columns[j], b.table.Values(j)
}

func (b *Bank) isCategorical(feature int32) bool {
	return b.table.Columns[b.candidates[feature].column].Categories != nil
}

// ranksOf returns the ranks of a feature's column. That of a missing value is NaN.
func (b *Bank) ranksOf(feature int) []float32 {
	column, n := int(b.candidates[feature].column), b.table.Rows
	ranks := b.ranks[column*n:][:n]
	b.ranked[column].Do(func() {
		ranker := b.rankers.Get().(*kernel.Ranker)
		ranker.Rank(ranks, b.table.Values(column))
		b.rankers.Put(ranker)
	})
	return ranks
}

// Values implements kernel.Source. A missing value gets a rank beyond all others on its side.
func (b *Bank) Values(feature int, dst []float32) { b.ValuesFrom(feature, 0, dst) }

// ValuesFrom implements search.Source.
func (b *Bank) ValuesFrom(feature, first int, dst []float32) {
	c, ranks := b.candidates[feature], b.ranksOf(feature)[first:]
	if ranks = ranks[:copy(dst, ranks)]; len(b.Siblings(feature)) == 1 {
		return
	}
	missing := float32(2 * kernel.MaxRank)
	if c.missingBelow {
		missing = -missing
	}
	for i, rank := range ranks {
		if rank != rank {
			dst[i] = missing
		}
	}
}

// Codes implements kernel.CodeSource.
func (b *Bank) Codes(feature int, dst []uint8) {
	_, cells := b.column(feature)
	for i, cell := range cells {
		if dst[i] = missingCode; !table.IsMissing(cell) {
			dst[i] = uint8(cell)
		}
	}
}

// Siblings lists the candidates of the same column.
func (b *Bank) Siblings(feature int) []int32 {
	switch i := int32(feature); {
	case b.candidates[i].missingBelow:
		return []int32{i - 1, i}
	case feature+1 < len(b.candidates) && b.candidates[i+1].missingBelow:
		return []int32{i, i + 1}
	default:
		return []int32{i}
	}
}

// divideNumbers is search.Searcher's Divide for a column of numbers.
func (b *Bank) divideNumbers(split search.Split, below passes.Bits) error {
	if err := split.CheckThreshold(); err != nil {
		return err
	}
	_, cells := b.column(split.Candidate)
	threshold, missingBelow := split.Threshold(), b.candidates[split.Candidate].missingBelow
	for i, cell := range cells {
		below.AddIf(i, kernel.Finite(cell) < threshold)
		if missingBelow {
			below.AddIf(i, table.IsMissing(cell))
		}
	}
	return nil
}

// Stump implements search.Family. If the column has no missing values, they go where most examples do.
func (b *Bank) Stump(split search.Split) search.Stump {
	column, cells := b.column(max(split.Candidate, 0))
	s := search.Stump{Column: &column.Name, Missing: "above"}
	if column.Categories == nil {
		s.Threshold = split.Threshold()
	} else {
		s.Categories = []string{}
	}
	// The booster has already checked the rule.
	below, count := passes.NewBits(len(cells)), 0
	if split.Candidate >= 0 && column.Categories == nil {
		_ = b.divideNumbers(split, below)
	} else if split.Candidate >= 0 {
		codes := make([]uint8, len(cells))
		b.Codes(split.Candidate, codes)
		_ = search.DivideByCodes(codes, split, below)
	}
	for i, cell := range cells {
		if below.At(i) == 0 {
			continue
		}
		count++
		if s.Categories != nil && !table.IsMissing(cell) &&
			!slices.Contains(s.Categories, column.Categories[int(cell)]) {
			s.Categories = append(s.Categories, column.Categories[int(cell)])
		}
	}
	slices.Sort(s.Categories)
	if i := slices.IndexFunc(cells, table.IsMissing); i >= 0 && below.At(i) == 1 || i < 0 && 2*count > len(cells) {
		s.Missing = "below"
	}
	return s
}
