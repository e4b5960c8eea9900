// Package smps reads two-stage stochastic linear programs in SMPS form: a core, a time and a stoch file.
package smps

import "math"

// Problem is a linear program whose second stage is random.
type Problem struct {
	Name     string
	Maximize bool
	// Constant is added to the objective.
	Constant float64
	Columns  []Column
	Rows     []Row
	// Blocks are independent, and no two change the same number. A scenario takes one outcome of each.
	Blocks []Block
}

// Column is a variable. One of the second stage has no entry in a row of the first.
type Column struct {
	Name               string
	Second             bool
	Cost, Lower, Upper float64
	Entries            []Entry
}

// Entry is a coefficient in a column.
type Entry struct {
	Row   int
	Value float64
}

// Row is a constraint.
type Row struct {
	Name   string
	Second bool
	// Sense is 'L', 'G' or 'E'.
	Sense byte
	// Range is infinite in an inequality that has none.
	RHS, Range float64
}

// Bounds returns the least and the greatest value that the row may take.
func (r Row) Bounds() (lower, upper float64) {
	lower, upper = r.RHS, r.RHS
	if width := math.Abs(r.Range); r.Sense == 'L' || r.Sense == 'E' && r.Range < 0 {
		lower -= width
	} else {
		upper += width
	}
	// An infinite right-hand side frees an inequality.
	if math.IsInf(r.RHS, 0) {
		return math.Inf(-1), math.Inf(1)
	}
	return lower, upper
}

// Block is a discrete random vector.
type Block struct{ Outcomes []Outcome }

// Outcome is one value of a Block. What it does not change is as in the core.
type Outcome struct {
	Probability float64
	Changes     []Change
}

// Change replaces a number of the second stage.
type Change struct {
	Target Target
	Value  float64
}

// Kind is a kind of number in a problem.
type Kind uint8

// The kinds. RHS and Range belong to a row, and the others to a column.
const (
	RHS Kind = iota
	Range
	Cost
	Lower
	Upper
	Coefficient
)

// Target names a number in a problem.
type Target struct {
	Kind Kind
	// Index is that of the row or column, and Entry that of a Coefficient in its column.
	Index, Entry int
}

// At returns the place of a number.
func (p *Problem) At(t Target) *float64 {
	switch t.Kind {
	case RHS:
		return &p.Rows[t.Index].RHS
	case Range:
		return &p.Rows[t.Index].Range
	case Cost:
		return &p.Columns[t.Index].Cost
	case Lower:
		return &p.Columns[t.Index].Lower
	case Upper:
		return &p.Columns[t.Index].Upper
	}
	return &p.Columns[t.Index].Entries[t.Entry].Value
}

// Read reads a problem. The warnings tell of what it has read by a convention that not all programs share.
func Read(files Files) (p *Problem, warnings []string, err error) {
	c, err := readFile(files.Core, coreSections, readCore)
	if err != nil {
		return nil, nil, err
	}
	if _, err = readFile(files.Time, timeSections, c.readTime); err != nil {
		return nil, nil, err
	}
	random, err := readFile(files.Stoch, stochSections, c.readStoch)
	if err != nil {
		return nil, nil, err
	}
	c.Blocks = random.blocks
	return &c.Problem, append(c.warnings, random.warnings...), nil
}
