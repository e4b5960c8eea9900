package smps

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

var coreSections = []string{"NAME", "OBJSENSE", "OBJSENS", "OBJNAME", "ROWS", "COLUMNS", "RHS", "RANGES", "BOUNDS"}

var errInteger = errors.New("integer and semi-continuous variables are not supported")

// core is a Problem with the names by which its files refer to it.
type core struct {
	Problem
	path      string
	objective string
	rows      map[string]rowName
	columns   map[string]int
	entries   map[[2]int]int    // by column and row, the index in the column
	sets      map[string]string // by section, the name of the set in use
	given     map[Target]bool
	warnings  []string
}

// rowName is a row of the file. An N row is no constraint, and has the index of the next one.
type rowName struct {
	index int
	free  bool
}

func readCore(s *source) (*core, error) {
	c := &core{
		path: s.path, rows: map[string]rowName{}, columns: map[string]int{},
		entries: map[[2]int]int{}, sets: map[string]string{}, given: map[Target]bool{},
	}
	if err := s.each(c.readLine); err != nil {
		return nil, err
	}
	switch {
	case c.objective == "":
		return nil, errors.New("there is no objective: ROWS has no N row")
	case !c.rows[c.objective].free:
		return nil, fmt.Errorf("the objective %q is not an N row", c.objective)
	case len(c.Columns) == 0:
		return nil, errors.New("there are no columns")
	}
	for j := range c.Columns {
		if column := &c.Columns[j]; column.Upper < 0 && !c.given[Target{Kind: Lower, Index: j}] {
			column.Lower = math.Inf(-1)
			c.warn("%q has a negative upper bound and no lower one, so it is unbounded below", column.Name)
		}
	}
	return c, nil
}

func (c *core) warn(format string, name ...any) {
	const most = 10
	text := c.path + ": " + fmt.Sprintf(format, name...)
	if len(c.warnings) < most && !slices.Contains(c.warnings, text) {
		c.warnings = append(c.warnings, text)
	}
}

func (c *core) readLine(l line) error {
	switch {
	case len(l.fields) == 0:
		return nil
	case l.section == "NAME" && l.header:
		c.Name = l.fields[0]
		return nil
	case l.section == "OBJNAME":
		c.objective = l.fields[0]
		return nil
	case strings.HasPrefix(l.section, "OBJSENS"):
		sense := strings.ToUpper(l.fields[0])
		if c.Maximize = strings.HasPrefix(sense, "MAX"); !c.Maximize && !strings.HasPrefix(sense, "MIN") {
			return fmt.Errorf("the sense %q is neither MIN nor MAX", l.fields[0])
		}
		return nil
	case l.header:
		return nil
	case len(l.fields) == 1:
		return fmt.Errorf("%.40q is neither a section nor a whole line of %s", l.fields[0], l.section)
	}
	switch l.section {
	case "ROWS":
		return c.readRow(l.fields)
	case "COLUMNS":
		return c.readColumn(l.fields)
	case "RHS", "RANGES":
		return c.readRHSOrRange(l.section, l.fields)
	case "BOUNDS":
		return c.readBound(l.fields)
	}
	return fmt.Errorf("expected ROWS, not %.40q", l.fields[0])
}

func (c *core) readRow(fields []string) error {
	sense, name := strings.ToUpper(fields[0]), fields[1]
	if len(fields) != 2 || len(sense) != 1 || !strings.Contains("NLGE", sense) {
		return errors.New("expected N, L, G or E, and a row's name")
	}
	if _, known := c.rows[name]; known {
		return fmt.Errorf("there are two rows named %q", name)
	}
	c.rows[name] = rowName{index: len(c.Rows), free: sense == "N"}
	switch {
	case sense == "E":
		c.Rows = append(c.Rows, Row{Name: name, Sense: 'E'})
	case sense != "N":
		c.Rows = append(c.Rows, Row{Name: name, Sense: sense[0], Range: math.Inf(1)})
	case c.objective == "":
		c.objective = name
	}
	return nil
}

func (c *core) row(name string) (rowName, error) {
	row, known := c.rows[name]
	if !known {
		return row, fmt.Errorf("the core has no row %.40q", name)
	}
	return row, nil
}

func (c *core) column(name string) (int, error) {
	j, known := c.columns[name]
	if !known {
		return j, fmt.Errorf("the core has no column %.40q", name)
	}
	return j, nil
}

// coefficient returns the target for a column and a row, and makes room for it.
func (c *core) coefficient(column, row int) Target {
	entry, known := c.entries[[2]int{column, row}]
	if entries := &c.Columns[column].Entries; !known {
		entry = len(*entries)
		c.entries[[2]int{column, row}], *entries = entry, append(*entries, Entry{Row: row})
	}
	return Target{Coefficient, column, entry}
}

func (c *core) readColumn(fields []string) error {
	if strings.EqualFold(fields[1], "'MARKER'") {
		return errInteger
	}
	j, known := c.columns[fields[0]]
	if !known {
		j = len(c.Columns)
		c.columns[fields[0]], c.Columns = j, append(c.Columns, Column{Name: fields[0], Upper: math.Inf(1)})
	}
	return pairs(fields[1:], func(name string, value float64) error {
		row, err := c.row(name)
		switch {
		case name == c.objective:
			return c.setOnce(Target{Kind: Cost, Index: j}, value)
		case err != nil || row.free || value == 0:
			return err
		}
		return c.setOnce(c.coefficient(j, row.index), value)
	})
}

// setOnce lets a file repeat a number, but not contradict it.
func (c *core) setOnce(t Target, value float64) error {
	if old := *c.At(t); c.given[t] && old != value {
		return fmt.Errorf("%s is given twice, as %g and as %g", c.describe(t), old, value)
	} else if c.given[t] && (t.Kind == Cost || t.Kind == Coefficient) { // Some solvers would add the two.
		c.warn("%s is given twice, and counts once", c.describe(t))
	}
	c.given[t], *c.At(t) = true, value
	return c.checkFinite(t, value)
}

// checkFinite allows an infinite number only where it lifts a restriction.
func (c *core) checkFinite(t Target, value float64) error {
	switch {
	case !math.IsInf(value, 0), t.Kind == Range, t.Kind == Upper && value > 0, t.Kind == Lower && value < 0:
		return nil
	case t.Kind == RHS && (c.Rows[t.Index].Sense == 'L' && value > 0 || c.Rows[t.Index].Sense == 'G' && value < 0):
		return nil
	}
	return fmt.Errorf("%s must be finite: less than %g in size", c.describe(t), infinity)
}

func (c *core) describe(t Target) string {
	switch t.Kind {
	case RHS:
		return fmt.Sprintf("the right-hand side of %q", c.Rows[t.Index].Name)
	case Range:
		return fmt.Sprintf("the range of %q", c.Rows[t.Index].Name)
	case Coefficient:
		column := c.Columns[t.Index]
		return fmt.Sprintf("the coefficient of %q in %q", column.Name, c.Rows[column.Entries[t.Entry].Row].Name)
	}
	what := map[Kind]string{Cost: "cost", Lower: "lower bound", Upper: "upper bound"}
	return fmt.Sprintf("the %s of %q", what[t.Kind], c.Columns[t.Index].Name)
}

// inUse reports whether a set is the first of its section. A line without a name belongs to that.
func (c *core) inUse(section, set string) bool {
	if c.sets[section] == "" {
		c.sets[section] = set
	}
	if set != "" && set != c.sets[section] {
		c.warn("of the sets in %s only the first, %q, is used, and not %q", section, c.sets[section], set)
		return false
	}
	return true
}

func (c *core) readRHSOrRange(section string, fields []string) error {
	set := ""
	if len(fields)%2 == 1 {
		set, fields = fields[0], fields[1:]
	}
	return pairs(fields, func(name string, value float64) error {
		row, err := c.row(name)
		switch {
		case err != nil || !c.inUse(section, set):
			return err
		case name == c.objective && section == "RHS":
			if c.Constant = -value; math.IsInf(value, 0) {
				return errors.New("the objective's constant must be finite")
			}
			return nil
		case row.free:
			return nil
		case section == "RHS":
			return c.setOnce(Target{Kind: RHS, Index: row.index}, value)
		}
		return c.setOnce(Target{Kind: Range, Index: row.index}, value)
	})
}
