package smps

import (
	"errors"
	"fmt"
	"slices"
)

var timeSections = []string{"TIME", "NAME", "PERIODS", "ROWS", "COLUMNS"}

// stages is what a time file says.
type stages struct {
	*core
	periods []string
	// These give the period of each column and row, from 1.
	ofColumn, ofRow []int
}

// readTime puts each row and column into its stage.
func (c *core) readTime(s *source) (*stages, error) {
	t := &stages{core: c, ofColumn: make([]int, len(c.Columns)), ofRow: make([]int, len(c.Rows))}
	if err := s.each(t.readLine); err != nil {
		return nil, err
	}
	if len(t.periods) != 2 {
		return nil, fmt.Errorf("a two-stage problem has 2 periods, not %d", len(t.periods))
	}
	for i, period := range t.ofRow {
		if c.Rows[i].Second = period == 2; period == 0 {
			return nil, fmt.Errorf("the row %q is in no period", c.Rows[i].Name)
		}
	}
	for j, period := range t.ofColumn {
		column := &c.Columns[j]
		if column.Second = period == 2; period == 0 {
			return nil, fmt.Errorf("the column %q is in no period", column.Name)
		}
		for _, e := range column.Entries {
			if column.Second && !c.Rows[e.Row].Second {
				return nil, fmt.Errorf("the column %q of the second stage appears in %q, a row of the first",
					column.Name, c.Rows[e.Row].Name)
			}
		}
	}
	if !slices.Contains(t.ofColumn, 1) || !slices.Contains(t.ofColumn, 2) {
		return nil, errors.New("each period needs a column, and the first period's must come first")
	}
	return t, nil
}

func (t *stages) readLine(l line) error {
	switch {
	case l.header:
		return nil
	case l.section == "PERIODS":
		return t.readPeriod(l.fields)
	case l.section != "ROWS" && l.section != "COLUMNS":
		return fmt.Errorf("expected PERIODS, not %.40q", l.fields[0])
	case len(l.fields) != 2:
		return errors.New("expected a name and a period")
	}
	period := slices.Index(t.periods, l.fields[1]) + 1
	if period == 0 {
		return fmt.Errorf("there is no period %.40q", l.fields[1])
	}
	if l.section == "COLUMNS" {
		j, err := t.column(l.fields[0])
		t.ofColumn[j] = period
		return err
	}
	row, err := t.row(l.fields[0])
	if err == nil && !row.free {
		t.ofRow[row.index] = period
	}
	return err
}

// readPeriod takes a name alone, in the explicit form, or else the period's first column and row before it.
func (t *stages) readPeriod(fields []string) error {
	name := fields[len(fields)-1]
	switch t.periods = append(t.periods, name); {
	case len(t.periods) > 2:
		return fmt.Errorf("%.40q is a third period: only two stages are supported", name)
	case len(fields) == 1:
		return nil
	case len(fields) != 3:
		return errors.New("expected a column, a row and a period")
	}
	column, err := t.column(fields[0])
	if err != nil {
		return err
	}
	row, err := t.row(fields[1])
	if err != nil {
		return err
	}
	if len(t.periods) == 1 { // it has all that the second does not take
		column, row.index = 0, 0
	}
	for j := column; j < len(t.ofColumn); j++ {
		t.ofColumn[j] = len(t.periods)
	}
	for i := row.index; i < len(t.ofRow); i++ {
		t.ofRow[i] = len(t.periods)
	}
	return nil
}
