package selection

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/sys/csvtext"
)

// Heading names the columns of the reduced data that are not features.
type Heading struct{ ID, Group, Target string }

// WriteReduced writes the rows' ids, groups, selected columns and labels as CSV.
// Ids that only count the rows are left out, as they would be read back as a feature.
func (r *Report) WriteReduced(w io.Writer, data *Data, ids []string, heading Heading) error {
	rows := make([][]string, 1+len(data.Labels))
	add := func(name string, cell func(row int) string) {
		rows[0] = append(rows[0], name)
		for row := range data.Labels {
			rows[1+row] = append(rows[1+row], cell(row))
		}
	}
	addExtra := func(name string, cell func(row int) string) {
		hasName := func(f Feature) bool { return f.Name == name }
		for slices.Contains(rows[0], name) || slices.ContainsFunc(r.Features, hasName) {
			name += "_"
		}
		add(name, cell)
	}
	if !countRows(ids) {
		addExtra(cmp.Or(heading.ID, "id"), func(row int) string { return ids[row] })
	}
	if data.Groups != nil {
		addExtra(cmp.Or(heading.Group, "group"), func(row int) string { return data.Groups[row] })
	}
	numbers := columnNumbers(data.Rows)
	for _, f := range r.Features {
		column, values := data.Table.Columns[numbers[f.Name]], data.Table.Values(numbers[f.Name])
		add(f.Name, func(row int) string { return cellText(column, values[row]) })
	}
	addExtra(cmp.Or(heading.Target, "label"), func(row int) string { return data.Classes[data.Labels[row]] })
	return csvtext.Write(w, rows)
}

func cellText(column table.Column, cell float64) string {
	switch size := math.Abs(cell); {
	case table.IsMissing(cell):
		return ""
	case column.Categories != nil:
		return column.Categories[int(cell)]
	case size >= 1 && size < 1e15:
		return strconv.FormatFloat(cell, 'f', -1, 64)
	}
	return strconv.FormatFloat(cell, 'g', -1, 64)
}

func countRows(ids []string) bool {
	for row, id := range ids {
		if id != strconv.Itoa(row) {
			return false
		}
	}
	return true
}
