package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gridboost/gridboost/internal/experiment/presets"
	"github.com/gridboost/gridboost/sched/sim"
)

// simulated also gives the total time under the name that a real run's record has for it.
type simulated struct {
	sim.Result
	Wall float64 `json:"wall_s"`
}

func resultText(r *sim.Result) string {
	text := fmt.Sprintf("workers     %d (simulated)\nseconds     %s (alone: %s)\nspeed-up    %s\nefficiency  %.3f\nimbalance   %.3f\nmoved items %d\n",
		r.Workers, simulatedFigure(r.Seconds), simulatedFigure(r.Sequential), simulatedFigure(r.Speedup), r.Efficiency, r.Imbalance, r.Moved)
	if r.Worthwhile > 0 {
		text += fmt.Sprintf("worth using %d workers\n", r.Worthwhile)
	}
	if r.Extrapolated > 0 {
		text += fmt.Sprintf("The last %d rounds repeat the steady ones before them.\n", r.Extrapolated)
	}
	return text
}

// tableText is Markdown that also reads well as it is.
func tableText(t *presets.Table) string {
	columns := t.Columns
	if slices.ContainsFunc(t.Rows, func(r presets.Row) bool { return r.Published != "" }) {
		columns = append(slices.Clip(columns), "Published")
	}
	lines, widths := [][]string{columns}, make([]int, len(columns))
	for _, row := range t.Rows {
		cells := []string{row.Case}
		for _, value := range row.Values {
			cells = append(cells, simulatedFigure(value))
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

func simulatedFigure(value float64) string {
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
