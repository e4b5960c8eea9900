package smps

import (
	"fmt"
	"math"
	"strings"
)

// boundLength returns the number of fields up to the value if they change a bound, and otherwise 0.
func (r *stoch) boundLength(fields []string) int {
	if valuedBounds[strings.ToUpper(fields[0])] == nil {
		return 0
	}
	_, isColumn := r.columns[fields[0]]
	if _, isRow := r.rows[fields[1]]; isRow && isColumn {
		return 0
	}
	if _, isColumn := r.columns[fields[1]]; isColumn && fields[1] != r.sets["BOUNDS"] || len(fields) == 3 {
		return 3
	}
	return 4
}

// readChanges reads a line that is laid out as in the core's COLUMNS, RHS, RANGES or BOUNDS.
func (r *stoch) readChanges(fields []string) (changes []Change, err error) {
	add := func(t Target, value float64) error {
		old := *r.At(t)
		switch r.operation {
		case "ADD":
			value += old
		case "MULTIPLY":
			value *= old
		}
		switch {
		case math.IsNaN(value):
			return fmt.Errorf("%s is infinite in the core, and cannot be changed by %s", r.describe(t), r.operation)
		case r.inSecondStage(t):
			changes = append(changes, Change{t, value})
		case value != old: // scenarios may repeat the first stage
			return fmt.Errorf("%s belongs to the first stage, and cannot be random", r.describe(t))
		}
		return r.checkFinite(t, value)
	}
	if length := r.boundLength(fields); length == len(fields) {
		err = r.readRandomBound(fields, add)
		return changes, err
	}
	err = pairs(fields[1:], func(row string, value float64) error {
		t, counts, err := r.target(fields[0], row)
		if err != nil || !counts {
			return err
		}
		return add(t, value)
	})
	return changes, err
}

func (r *stoch) readRandomBound(fields []string, add func(Target, float64) error) error {
	j, err := r.column(fields[len(fields)-2])
	if err != nil {
		return err
	}
	value, err := parseValue(fields[len(fields)-1])
	for _, kind := range valuedBounds[strings.ToUpper(fields[0])] {
		if err == nil {
			err = add(Target{Kind: kind, Index: j}, value)
		}
	}
	return err
}

// target finds a number by its two names. One in an N row other than the objective does not count.
func (r *stoch) target(name, rowName string) (t Target, counts bool, err error) {
	row, err := r.row(rowName)
	if err != nil {
		return t, false, err
	}
	j, isColumn := r.columns[name]
	upper := strings.ToUpper(name)
	switch {
	case isColumn && rowName == r.objective:
		return Target{Kind: Cost, Index: j}, true, nil
	case isColumn && row.free:
		return t, false, nil
	case isColumn && r.Columns[j].Second && !r.Rows[row.index].Second:
		return t, false, fmt.Errorf("the column %q of the second stage appears in %q, a row of the first",
			name, rowName)
	case isColumn:
		return r.coefficient(j, row.index), true, nil
	case name == r.sets["RHS"]:
		t.Kind = RHS
	case name == r.sets["RANGES"], upper == "RANGES":
		t.Kind = Range
	case strings.HasPrefix(upper, "RHS"), upper == "RIGHT":
		t.Kind = RHS
	default:
		return t, false, fmt.Errorf("%.40q is neither a column of the core nor its right-hand side, "+
			"which may be called RHS", name)
	}
	if t.Index = row.index; rowName == r.objective {
		return t, false, fmt.Errorf("the constant of the objective %q cannot be random: "+
			"put its mean into the core", rowName)
	}
	return t, !row.free, nil
}

func (c *core) inSecondStage(t Target) bool {
	switch t.Kind {
	case RHS, Range:
		return c.Rows[t.Index].Second
	case Coefficient:
		return c.Rows[c.Columns[t.Index].Entries[t.Entry].Row].Second
	}
	return c.Columns[t.Index].Second
}
