package presets

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Markdown is the table in a form that also reads well as it is.
func (t *Table) Markdown() string {
	columns := t.Columns
	if slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Published != "" }) {
		columns = append(slices.Clip(columns), "Published")
	}
	lines, widths := [][]string{columns}, make([]int, len(columns))
	for _, row := range t.Rows {
		cells := []string{row.Case}
		for _, value := range row.Values {
			cells = append(cells, Figure(value))
		}
		lines = append(lines, append(cells, row.Published)[:len(columns)])
	}
	for _, cells := range lines {
		for i, cell := range cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var rule []string
	for i, width := range widths {
		if i == 0 || i == len(t.Columns) {
			rule, widths[i] = append(rule, strings.Repeat("-", width)), -width // words go to the left
		} else {
			rule = append(rule, strings.Repeat("-", width-1)+":")
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s. Simulated, assuming:\n\n- %s\n\n", t.Title, strings.Join(t.Assumptions, "\n- "))
	for _, cells := range slices.Insert(lines, 1, rule) {
		for i, cell := range cells {
			fmt.Fprintf(&text, "| %*s ", widths[i], cell)
		}
		text.WriteString("|\n")
	}
	return text.String()
}

// Figure rounds a simulated value to the digits that mean something.
func Figure(value float64) string {
	switch {
	case value >= 1000 || value >= 2 && value == math.Trunc(value):
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	case value >= 0.1:
		return fmt.Sprintf("%.2f", value)
	}
	return fmt.Sprintf("%.2g", value)
}
