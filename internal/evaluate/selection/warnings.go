package selection

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// ModelWarnings say which columns of a model that was trained on the rows should make a user look at the table again.
func ModelWarnings(model *boost.Model, rows *boost.Rows) ([]string, error) {
	var picks []storedPick
	var ids []string
	for _, stump := range model.Stumps {
		if !stump.IsConstant() && !stump.IsTree() {
			picks = append(picks, storedPick{Stump: stump})
		}
	}
	numbers, cells := columnNumbers(rows), make([]float64, rows.Table.Rows)
	for _, column := range model.Columns() {
		name := column.Name
		if size := 8 * int64(len(cells)); rows.Stored == nil {
			cells = rows.Table.Values(numbers[name])
		} else if err := binary.Read(
			io.NewSectionReader(rows.Stored, int64(numbers[name])*size, size), binary.NativeEndian, cells); err != nil {
			return nil, err
		}
		if looksLikeID(rows.Table.Columns[numbers[name]], cells) {
			ids = append(ids, name)
		}
	}
	return leakWarnings(picks, ids), nil
}

// leakWarnings name the columns that separate the classes perfectly, and those that look like ids.
func leakWarnings(picks []storedPick, ids []string) (warnings []string) {
	const noError = 1e-200 // A row whose weight has all but vanished still adds a trace to the error.
	warn := func(format string, values ...any) { warnings = append(warnings, fmt.Sprintf(format, values...)) }
	var named []string
	for _, pick := range picks {
		name, what, ties := *pick.Feature.Column, "the classes", ""
		if pick.Error > noError || slices.Contains(named, name) {
			continue
		}
		if pick.Class != nil {
			what = fmt.Sprintf("class %q from the rest", *pick.Class)
		}
		if named = append(append(named, name), pick.Ties...); len(pick.Ties) > 0 {
			ties = "; the same goes for " + someOf(pick.Ties)
		}
		warn("column %q separates %s perfectly: make sure that it does not leak the label%s", name, what, ties)
	}
	if len(ids) == 1 {
		warn("column %q looks like an id or a row number: if it is, leave it out with --id or --ignore", ids[0])
	} else if len(ids) > 1 {
		warn("columns %s look like ids or row numbers: if they are, leave them out with --ignore", someOf(ids))
	}
	return warnings
}

// dataWarnings say what should make a user look at the table again.
func (d *design) dataWarnings(full outcome) []string {
	var ids []string
	for number, column := range d.rows.Table.Columns {
		if looksLikeID(column, d.rows.Table.Values(number)) {
			ids = append(ids, column.Name)
		}
	}
	warnings := leakWarnings(full.Picks, ids)
	warn := func(format string, values ...any) { warnings = append(warnings, fmt.Sprintf(format, values...)) }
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
