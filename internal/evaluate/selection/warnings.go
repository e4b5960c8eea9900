package selection

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// dataWarnings say what should make a user look at the table again.
func (d *design) dataWarnings(full outcome) (warnings []string) {
	const noError = 1e-200 // A row of weight zero still adds a trace to the error.
	warn := func(format string, values ...any) { warnings = append(warnings, fmt.Sprintf(format, values...)) }
	var named []string
	for _, pick := range full.Picks {
		name, what, ties := *pick.Feature.Column, "the classes", ""
		if pick.Error > noError || slices.Contains(named, name) {
			continue
		}
		if pick.Class != nil {
			what = fmt.Sprintf("class %q from the rest", *pick.Class)
		}
		if len(pick.Ties) > 0 {
			ties, named = "; the same goes for "+someOf(pick.Ties), append(named, pick.Ties...)
		}
		warn("column %q separates %s perfectly: make sure that it does not leak the label%s", name, what, ties)
	}
	var ids []string
	for number, column := range d.rows.Table.Columns {
		if looksLikeID(column, d.rows.Table.Values(number)) {
			ids = append(ids, column.Name)
		}
	}
	if len(ids) == 1 {
		warn("column %q looks like an id or a row number: if it is, leave it out with --id or --ignore", ids[0])
	} else if len(ids) > 1 {
		warn("columns %s look like ids or row numbers: if they are, leave them out with --ignore", someOf(ids))
	}
	switch found := len(full.Picks); {
	case found == 0:
		warn("no column does better than chance")
	case found < d.Request.Top && d.training.NoReuse:
		warn("boosting used only %d of the %d columns asked for", found, d.Request.Top)
	case found < d.Request.Top:
		warn("boosting used only %d of the %d columns asked for, "+
			"in %d rounds: --no-reuse takes a new one in each round",
			found, d.Request.Top, full.Rounds)
	}
	return warnings
}

// someOf lists the first few names.
func someOf(names []string) string { return plural.List(names, 3, ", ") }

var idName = regexp.MustCompile(`(?i:^|[^\pL])(?i:id|index|row|no|nr|number|unnamed: 0)\.?$|\p{Ll}I[Dd]$`)

// looksLikeID is true of distinct categories, and of distinct whole numbers that count, only rise
// or fall, or have the name of an id.
func looksLikeID(column table.Column, cells []float64) bool {
	const fewestRows = 8 // Fewer rows can look like ids by chance.
	fractional := func(cell float64) bool { return cell != math.Trunc(cell) }
	if len(cells) < fewestRows || slices.ContainsFunc(cells, fractional) {
		return false
	}
	sorted := slices.Clone(cells)
	if slices.Sort(sorted); len(slices.Compact(sorted)) < len(cells) {
		return false
	}
	consecutive, rising := sorted[len(sorted)-1]-sorted[0] == float64(len(cells)-1), slices.Equal(sorted, cells)
	slices.Reverse(sorted)
	falling := slices.Equal(sorted, cells)
	return column.Categories != nil || consecutive || rising || falling || idName.MatchString(column.Name)
}
