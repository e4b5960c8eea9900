package boost

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/tablepool"
	"github.com/gridboost/gridboost/boost/table"
)

// Prediction is a model's answer for one row.
type Prediction struct {
	// Class indexes the model's classes.
	Class int
	// Score is the positive class's if there are two, and else that of Class against the rest.
	Score float64
}

// IsTable reports whether the model takes a table, and not images.
func (m *Model) IsTable() bool { return m.Window == [2]int{} }

// Columns lists the columns that the model needs, in order of first use. Those of categories have
// an empty list of them that is not nil.
func (m *Model) Columns() (columns []table.Column) {
	seen := map[string]bool{}
	for s := range m.Nodes() {
		if name := s.Feature.Column; name != nil && !seen[*name] && !s.IsConstant() {
			seen[*name], columns = true, append(columns, table.Column{Name: *name, Categories: s.Categories[:0:0]})
		}
	}
	return columns
}

// Predict classifies each row. It finds the columns by name, and ignores all others.
func (m *Model) Predict(t *table.Table) ([]Prediction, error) {
	scores, err := m.scoreTable(t)
	if err != nil {
		return nil, err
	}
	predictions, first := make([]Prediction, t.Rows), true
	for class, own := range scores {
		for i, score := range own {
			if len(scores) == 2 {
				predictions[i] = Prediction{bit(score > 0), score}
			} else if first || score > predictions[i].Score {
				predictions[i] = Prediction{class, score}
			}
		}
		first = first && own == nil
	}
	return predictions, nil
}

func (m *Model) scoreTable(t *table.Table) (classScores, error) {
	if !m.IsTable() {
		return nil, errors.New("the model takes images, not a table")
	}
	scores, scorer := newClassScores(len(m.Classes), t.Rows), newTableScorer(tablepool.Cells{Table: t})
	for _, s := range m.Stumps {
		if err := scorer.add(&s, scorer.all, scores.of(m.classOf(&s), t.Rows)); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

// tableScorer applies stumps to a table, whose columns it finds by name.
type tableScorer struct {
	cells   tablepool.Cells
	numbers map[string]int
	all     []int // lists every row
	buffer  []float64
}

func newTableScorer(cells tablepool.Cells) *tableScorer {
	t := &tableScorer{cells: cells, numbers: map[string]int{}, all: make([]int, cells.Table.Rows)}
	for j, c := range cells.Table.Columns {
		t.numbers[c.Name] = j
	}
	for i := range t.all {
		t.all[i] = i
	}
	return t
}

// add adds the votes of a stump or tree to the scores of some rows.
func (t *tableScorer) add(s *Stump, rows []int, scores []float64) error {
	isBelow, err := t.test(s)
	if err != nil {
		return err
	}
	var deeper [2][]int
	for _, i := range rows {
		below := isBelow(i)
		if vote, subtree := s.side(below); subtree == nil {
			scores[i] += vote
		} else {
			deeper[bit(below)] = append(deeper[bit(below)], i)
		}
	}
	for below, subtree := range [...]*Stump{s.IfAbove, s.IfBelow} {
		if subtree != nil && err == nil {
			err = t.add(subtree, deeper[below], scores)
		}
	}
	return err
}

// test returns what tells the rows that go below. It is valid until the next call.
func (t *tableScorer) test(s *Stump) (func(row int) bool, error) {
	if s.IsConstant() {
		return func(int) bool { return false }, nil
	}
	j, found := t.numbers[*s.Feature.Column]
	if !found {
		return nil, fmt.Errorf("the model needs the column %q, which the table lacks", *s.Feature.Column)
	}
	categories := t.cells.Table.Columns[j].Categories
	if (categories == nil) != (s.Categories == nil) {
		kinds := [...]string{"categories", "numbers"}
		return nil, fmt.Errorf("column %q has %s, but the model was trained on %s",
			*s.Feature.Column, kinds[bit(categories == nil)], kinds[bit(s.Categories == nil)])
	}
	cells, err := t.cells.Column(j, &t.buffer)
	return func(row int) bool {
		switch cell := cells[row]; {
		case table.IsMissing(cell):
			return s.Missing == Below
		case categories != nil:
			return slices.Contains(s.Categories, categories[int(cell)])
		default:
			return kernel.Finite(cell) < s.Threshold
		}
	}, err
}
