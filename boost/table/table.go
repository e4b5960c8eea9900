// Package table holds tabular data for boost.TrainTable and Model.Predict: named columns of numbers
// or categories, in which values may be missing. Make a Table with FromMatrix, or fill in its fields.
package table

import (
	"fmt"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// MaxCategories is the most that one column may have.
const MaxCategories = 255

// Column describes one feature.
type Column struct {
	// Name is unique in its table. A model finds its columns by it.
	Name string
	// Categories is nil for numbers. Otherwise a cell is an index into it.
	Categories []string `json:",omitempty"`
}

// Table holds the features of some examples. It is a mat.Matrix.
type Table struct {
	Columns []Column
	// Rows is the number of examples.
	Rows int
	// Cells go column by column. NaN is a missing value.
	Cells []float64
}

// FromMatrix copies a matrix with a row for each example. Without names, columns are numbered from 0.
func FromMatrix(m mat.Matrix, names []string) (*Table, error) {
	rows, columns := m.Dims()
	if names != nil && len(names) != columns {
		return nil, fmt.Errorf("%d names do not fit %d columns", len(names), columns)
	}
	t := &Table{Columns: make([]Column, columns), Rows: rows, Cells: make([]float64, rows*columns)}
	for j := range t.Columns {
		if t.Columns[j].Name = strconv.Itoa(j); names != nil {
			t.Columns[j].Name = names[j]
		}
		mat.Col(t.Values(j), j, m)
	}
	return t, t.Check()
}

// Values returns a column's cells, without copying them.
func (t *Table) Values(column int) []float64 { return t.Cells[column*t.Rows:][:t.Rows:t.Rows] }

// Dims implements mat.Matrix.
func (t *Table) Dims() (rows, columns int) { return t.Rows, len(t.Columns) }

// At implements mat.Matrix.
func (t *Table) At(row, column int) float64 { return t.Values(column)[row] }

// T implements mat.Matrix.
func (t *Table) T() mat.Matrix { return mat.Transpose{Matrix: t} }

// Subset copies the rows with those numbers, in that order.
func (t *Table) Subset(rows []int) *Table {
	subset := &Table{Columns: t.Columns, Rows: len(rows), Cells: make([]float64, 0, len(rows)*len(t.Columns))}
	for column := range t.Columns {
		values := t.Values(column)
		for _, row := range rows {
			subset.Cells = append(subset.Cells, values[row])
		}
	}
	return subset
}

// Check reports what makes the table unfit for use.
func (t *Table) Check() error {
	if len(t.Cells) != t.Rows*len(t.Columns) {
		return fmt.Errorf("%d cells are not %d rows of %d columns", len(t.Cells), t.Rows, len(t.Columns))
	}
	numbers := make(map[string]int, len(t.Columns))
	for j, c := range t.Columns {
		if earlier, taken := numbers[c.Name]; taken {
			return fmt.Errorf("columns %d and %d are both called %q", earlier+1, j+1, c.Name)
		}
		if numbers[c.Name] = j; len(c.Categories) > MaxCategories {
			return fmt.Errorf("column %q has %d categories, and the limit is %d",
				c.Name, len(c.Categories), MaxCategories)
		}
		if c.Categories == nil {
			continue
		}
		for row, cell := range t.Values(j) {
			if !IsMissing(cell) && (cell != float64(int(cell)) || cell < 0 || int(cell) >= len(c.Categories)) {
				return fmt.Errorf("row %d of column %q has %v, which is none of its %d categories",
					row+1, c.Name, cell, len(c.Categories))
			}
		}
	}
	return nil
}

// IsMissing reports whether a cell is NaN.
func IsMissing(cell float64) bool { return cell != cell }
