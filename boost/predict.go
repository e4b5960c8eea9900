package boost

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel"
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
	for _, s := range m.Stumps {
		if name := s.Feature.Column; name != nil && !seen[*name] && s.Below != s.Above {
			seen[*name], columns = true, append(columns, table.Column{Name: *name, Categories: s.Categories[:0:0]})
		}
	}
	return columns
}

// Predict classifies each row. It finds the columns by name, and ignores all others.
func (m *Model) Predict(t *table.Table) ([]Prediction, error) {
	if !m.IsTable() {
		return nil, errors.New("the model takes images, not a table")
	}
	numbers := make(map[string]int, len(t.Columns))
	for j, c := range t.Columns {
		numbers[c.Name] = j
	}
	scores := make([][]float64, len(m.Classes))
	for _, s := range m.Stumps {
		class := 1
		if s.Class != nil {
			class = slices.Index(m.Classes, *s.Class)
		}
		if scores[class] == nil {
			scores[class] = make([]float64, t.Rows)
		}
		if err := s.addTo(scores[class], t, numbers); err != nil {
			return nil, err
		}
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

func (s *Stump) addTo(scores []float64, t *table.Table, numbers map[string]int) error {
	votes := [...]float64{s.Above, s.Below}
	if s.Below == s.Above {
		for i := range scores {
			scores[i] += s.Above
		}
		return nil
	}
	j, found := numbers[*s.Feature.Column]
	if !found {
		return fmt.Errorf("the model needs the column %q, which the table lacks", *s.Feature.Column)
	}
	categories := t.Columns[j].Categories
	if (categories == nil) != (s.Categories == nil) {
		kinds := [...]string{"categories", "numbers"}
		return fmt.Errorf("column %q has %s, but the model was trained on %s",
			*s.Feature.Column, kinds[bit(categories == nil)], kinds[bit(s.Categories == nil)])
	}
	for i, cell := range t.Values(j) {
		switch {
		case table.IsMissing(cell):
			scores[i] += votes[bit(s.Missing == Below)]
		case categories != nil:
			scores[i] += votes[bit(slices.Contains(s.Categories, categories[int(cell)]))]
		default:
			scores[i] += votes[bit(kernel.Finite(cell) < s.Threshold)]
		}
	}
	return nil
}
