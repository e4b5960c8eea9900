// Package tablepool is the family of features that are the columns of a table.
//
// Only rank 0 has the cells, in a Source. A worker fetches the columns that it searches, and sees numbers as their
// ranks, which fit into a float32, and categories as codes. So it cannot state a threshold, nor apply another
// worker's split. The rule that it finds is therefore a live one: a head that is as long as the stored rule, and then
// a bit for each example that goes below. The head is the set of codes, or the rows of the two values next to the cut
// as little-endian int32. Rank 0 makes the stored rule of that.
package tablepool

import (
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/sched/farm"
)

// kind says how a column is searched.
type kind = byte

const (
	numbers kind = iota
	// A column of numbers that has missing values is two neighbouring candidates, one for each side that they can take.
	missingAbove
	missingBelow
	categories
)

type candidate struct {
	column int32
	kind   kind
}

// storedRule is the length of the candidate's rule in a model's votes and in checkpoints.
func (c candidate) storedRule() int {
	if c.kind == categories {
		return kernel.Codes / 8
	}
	return 8
}

// Bank lists the candidates of a table. It is all that every rank knows of the columns.
type Bank struct {
	rows, columns int
	candidates    []candidate
	categorical   int // counts the columns of categories
}

// NewBank takes what Source.Kinds returns.
func NewBank(rows int, kinds []byte) *Bank {
	b := &Bank{rows: rows, columns: len(kinds), candidates: make([]candidate, 0, len(kinds))}
	for column, kind := range kinds {
		b.candidates = append(b.candidates, candidate{int32(column), kind})
		switch kind {
		case missingAbove:
			b.candidates = append(b.candidates, candidate{int32(column), missingBelow})
		case categories:
			b.categorical++
		}
	}
	return b
}

func (b *Bank) Examples() int { return b.rows }
func (b *Bank) Features() int { return len(b.candidates) }

// Siblings lists the candidates of the same column.
func (b *Bank) Siblings(feature int) []int32 {
	switch i := int32(feature); b.candidates[i].kind {
	case missingBelow:
		return []int32{i - 1, i}
	case missingAbove:
		return []int32{i, i + 1}
	default:
		return []int32{i}
	}
}

// columnBytes is the memory for holding a column. A quarter more allows for Go's size classes and for garbage.
func (b *Bank) columnBytes(kind kind) int64 {
	const bookkeeping = 128
	bytes := int64(b.rows)
	if kind != categories {
		bytes *= 4
	}
	return bytes + bytes/4 + bookkeeping
}

// bytesFor is the memory for holding the columns of so many candidates. The two candidates of a column seldom go to
// the same worker, so each is counted, up to the whole table.
func (b *Bank) bytesFor(candidates int) int64 {
	sum := func(all int) int64 {
		return int64(all-b.categorical)*b.columnBytes(numbers) + int64(b.categorical)*b.columnBytes(categories)
	}
	mean := (sum(b.Features()) + int64(b.Features()) - 1) / int64(b.Features())
	return min(mean*int64(candidates), sum(b.columns))
}

// measure is kernel.Measure for a share of the columns. They count as prepared, as they can be fetched again.
func (b *Bank) measure(_, _, columns int, opts kernel.Options) kernel.Footprint {
	held := b.candidatesOf(columns)
	f := kernel.Measure(b.rows, b.Features(), held, opts)
	if f.Prepared += b.bytesFor(held); held > 0 {
		const cellAndRank, rankerPerExample = 8 + 4, 16
		sideBySide := int64(b.rows) * int64(min(opts.Threads, b.columns))
		batch := min(max(largestPiece/8, sideBySide), int64(b.rows)*int64(b.columns))
		f.Fixed += cellAndRank*batch + rankerPerExample*sideBySide
	}
	return f
}

// candidatesOf is the number of candidates that so many columns have on average.
func (b *Bank) candidatesOf(columns int) int {
	return int((int64(columns)*int64(b.Features()) + int64(b.columns) - 1) / int64(b.columns))
}

// Demand is the memory for training on the table, without what its Source takes.
func (b *Bank) Demand() search.Demand {
	const candidateBytes = 16
	return search.Demand{
		Examples: b.rows, Features: b.columns, Data: candidateBytes * int64(b.Features()), Measure: b.measure,
	}
}

// Family is the search.Family of a table on one rank. Only a rank that has the Source can describe a stump.
type Family struct {
	*Bank
	*Source // nil on a rank that must fetch what it needs
	place   farm.Place
}

// At returns the family of a place, which may have a nil source.
func (b *Bank) At(place farm.Place, source *Source) *Family { return &Family{b, source, place} }
