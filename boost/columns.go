package boost

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/table"
)

// missingCode is the category of a missing value.
const missingCode = table.MaxCategories

// columnCandidate is a column with the side for its missing values. A column of numbers that has
// some is two candidates.
type columnCandidate struct {
	column       int32
	missingBelow bool
}

// columnSource shows a table's candidates to both kinds of search.
type columnSource struct {
	table      *table.Table
	candidates []columnCandidate
	ranks      []float32 // laid out as the cells; a column's are made when they are first needed
	ranked     []sync.Once
	rankers    sync.Pool
}

func newColumnSource(t *table.Table) *columnSource {
	s := &columnSource{table: t, ranks: make([]float32, len(t.Cells)), ranked: make([]sync.Once, len(t.Columns))}
	for j, c := range t.Columns {
		s.candidates = append(s.candidates, columnCandidate{int32(j), false})
		if c.Categories == nil && slices.ContainsFunc(t.Values(j), table.IsMissing) {
			s.candidates = append(s.candidates, columnCandidate{int32(j), true})
		}
	}
	return s
}

func (s *columnSource) Examples() int { return s.table.Rows }
func (s *columnSource) Features() int { return len(s.candidates) }

func (s *columnSource) column(candidate int) (table.Column, []float64) {
	j := int(s.candidates[candidate].column)
	return s.table.Columns[j], s.table.Values(j)
}

func (s *columnSource) Values(candidate int, dst []float32) {
	c, n := s.candidates[candidate], s.table.Rows
	ranks := s.ranks[int(c.column)*n:][:n]
	s.ranked[c.column].Do(func() {
		ranker, _ := s.rankers.Get().(*kernel.Ranker)
		if ranker == nil {
			ranker = new(kernel.Ranker)
		}
		ranker.Rank(ranks, s.table.Values(int(c.column)))
		s.rankers.Put(ranker)
	})
	if copy(dst, ranks); len(s.kin(candidate)) == 1 {
		return
	}
	missing := [...]float32{2 * kernel.MaxRank, -2 * kernel.MaxRank}[bit(c.missingBelow)]
	for i, rank := range ranks {
		if rank != rank {
			dst[i] = missing
		}
	}
}

func (s *columnSource) Codes(candidate int, dst []uint8) {
	_, cells := s.column(candidate)
	for i, cell := range cells {
		if dst[i] = missingCode; !table.IsMissing(cell) {
			dst[i] = uint8(cell)
		}
	}
}

// kin lists the candidates of the same column.
func (s *columnSource) kin(candidate int) []int32 {
	first := candidate - bit(s.candidates[candidate].missingBelow)
	if first+1 < len(s.candidates) && s.candidates[first+1].missingBelow {
		return []int32{int32(first), int32(first + 1)}
	}
	return []int32{int32(first)}
}

// tableLearner is the Learner of a table's columns. Its rule is a threshold or a CodeSet.
type tableLearner struct {
	*columnSource
	numbers    *kernel.Searcher
	categories *codeSets // nil if there are none
	round      int
	values     []float32
}

func newTableLearner(source *columnSource, opts kernel.Options) *tableLearner {
	l := &tableLearner{columnSource: source, values: make([]float32, source.Examples())}
	categorical := int64(0)
	for _, c := range source.table.Columns {
		categorical += int64(bit(c.Categories != nil))
	}
	if categorical > 0 {
		share := opts
		share.Memory = min(opts.Memory/2, kernel.MeasureSets(source.Examples(), 0, int(categorical), opts).Prepared)
		l.categories, opts.Memory = newCodeSets(source, share), opts.Memory-share.Memory
	}
	l.numbers = kernel.NewSearcher(source, opts)
	return l
}

func (l *tableLearner) Len() int { return l.Features() }

func (l *tableLearner) isCategorical(candidate int32) bool {
	return l.table.Columns[l.candidates[candidate].column].Categories != nil
}

func (l *tableLearner) Search(round *Round, candidates []int32) (best Split, err error) {
	if round.Number != l.round {
		l.round = round.Number
		l.numbers.SetWeights(round.Weights)
	}
	if best = NoSplit; l.categories != nil {
		categorical := slices.DeleteFunc(slices.Clone(candidates), func(c int32) bool { return !l.isCategorical(c) })
		candidates = slices.DeleteFunc(slices.Clone(candidates), l.isCategorical)
		best, err = l.categories.Search(round, categorical)
	}
	if cut := l.numbers.Search(candidates); cut.Feature >= 0 && round.Better(Split{Candidate: cut.Feature, Below: cut.Below}, best) {
		best = Split{cut.Feature, binary.LittleEndian.AppendUint64(nil, math.Float64bits(l.threshold(cut))), cut.Below}
	}
	return best, err
}

// threshold goes back from ranks to values. With only missing values on a side, it is the largest
// number of that sign.
func (l *tableLearner) threshold(cut kernel.Cut) float64 {
	_, cells := l.column(cut.Feature)
	l.Values(cut.Feature, l.values)
	lower, upper := math.Inf(-1), math.Inf(1)
	for i, rank := range l.values {
		if cell := kernel.Finite(cells[i]); cell > lower && rank < cut.Pivot {
			lower = cell
		} else if cell < upper && rank >= cut.Pivot {
			upper = cell
		}
	}
	switch {
	case math.IsInf(lower, 0):
		return -math.MaxFloat64
	case math.IsInf(upper, 0):
		return math.MaxFloat64
	}
	return midpoint(lower, upper)
}

func (l *tableLearner) Sides(split Split, below []bool) error {
	if l.isCategorical(int32(split.Candidate)) {
		return l.categories.Sides(split, below)
	}
	if len(split.Rule) != 8 {
		return errors.New("a round's threshold is damaged")
	}
	_, cells := l.column(split.Candidate)
	threshold, missingBelow := thresholdOf(split), l.candidates[split.Candidate].missingBelow
	for i, cell := range cells {
		below[i] = kernel.Finite(cell) < threshold || missingBelow && table.IsMissing(cell)
	}
	return nil
}

func (l *tableLearner) Release(candidates []int32) {
	if l.numbers.Release(candidates); l.categories != nil {
		l.categories.Release(candidates)
	}
}

func (l *tableLearner) Survivors() int { return l.numbers.Survivors() }

// stump spells out a split. If the column has no missing values, they go where most examples do.
func (l *tableLearner) stump(split Split) Stump {
	candidate := max(split.Candidate, 0)
	column, cells := l.column(candidate)
	s := Stump{Feature: Feature{Column: &column.Name}}
	if column.Categories == nil {
		s.Threshold = thresholdOf(split)
	} else {
		s.Categories = []string{}
	}
	below, count := make([]bool, len(cells)), 0
	if split.Candidate >= 0 {
		_ = l.Sides(split, below) // it has been applied
	}
	for i, cell := range cells {
		if count += bit(below[i]); below[i] && s.Categories != nil && !table.IsMissing(cell) && !slices.Contains(s.Categories, column.Categories[int(cell)]) {
			s.Categories = append(s.Categories, column.Categories[int(cell)])
		}
	}
	slices.Sort(s.Categories)
	missingBelow := 2*count > len(cells)
	if i := slices.IndexFunc(cells, table.IsMissing); i >= 0 {
		missingBelow = below[i]
	}
	s.Missing = [...]Side{Above, Below}[bit(missingBelow)]
	return s
}

// ties lists the other columns whose best split was as good as this one, in the search just made.
func (l *tableLearner) ties(round *Round, split Split) (names []string) {
	var columns []int32
	add := func(best Tally, candidates []int) {
		for _, c := range candidates {
			if column := l.candidates[c].column; column != l.candidates[split.Candidate].column && round.objective.Compare(best, split.Below) == 0 {
				columns = append(columns, column)
			}
		}
	}
	if add(l.numbers.Ties()); l.categories != nil {
		add(l.categories.Ties())
	}
	slices.Sort(columns)
	for _, column := range slices.Compact(columns) {
		names = append(names, l.table.Columns[column].Name)
	}
	return names
}
