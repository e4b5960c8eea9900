// Package mapping reads, compares and shows what the map command works on.
package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/sched/etc"
)

const (
	// MaxTimes is the most entries that a matrix may have.
	MaxTimes = 1 << 23
	maxBytes = 32 * MaxTimes
)

var errTooMany = fmt.Errorf("there are over %d times, which is the limit", MaxTimes)

// A row is a line that is neither blank nor a comment.
type row struct {
	line  int
	cells []string
}

// readRows returns at least one row, and no row without cells.
func readRows(path string) ([]row, error) {
	text, err := infile.ReadText(path, maxBytes)
	if err != nil {
		return nil, err
	}
	var rows []row
	separator, total := chooseSeparator(text), 0
	for l := range delimited.Lines(text, withoutComment) {
		line := l.Text
		if strings.Count(line, ",")+strings.Count(line, ";")+strings.Count(line, "\t") > 2*MaxTimes {
			return nil, errTooMany
		}
		cells := split(line, separator)
		if total += len(cells); total > 2*MaxTimes { // there may be names too
			return nil, errTooMany
		}
		if len(cells) > 0 {
			rows = append(rows, row{l.Number, cells})
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("it is empty")
	}
	return rows, convertDecimalCommas(rows)
}

// withoutComment empties a line that is blank or a comment. It spares tasks with names such as #7.
func withoutComment(line string) string {
	bare := strings.TrimSpace(line)
	rest, marked := strings.CutPrefix(bare, "#")
	if bare == "" || marked && (rest == "" || rest[0] < '0' || rest[0] > '9') || strings.HasPrefix(bare, "sep=") {
		return ""
	}
	return line
}

func chooseSeparator(text string) byte {
	const sampleLines, bytesPerLine = 1000, 1 << 12
	var sample []string
	for l := range delimited.Lines(text, withoutComment) {
		if sample = append(sample, l.Text[:min(len(l.Text), bytesPerLine)]); len(sample) == sampleLines {
			break
		}
	}
	return delimited.GuessForNumbers(sample...)
}

// split cuts a line into trimmed cells, and drops the empty ones at its end.
func split(line string, separator byte) []string {
	separated := strings.IndexByte(line, separator) >= 0
	switch {
	case strings.Contains(line, `"`):
	case separator == ' ' || separator == '\t' && !separated:
		return strings.Fields(line)
	case (separator == '\t' || !separated) && !slices.ContainsFunc(strings.Fields(line), isWord):
		return strings.Fields(line) // a line of sizes, or tabs and spaces that only align numbers
	}
	if separator == ' ' {
		line = strings.ReplaceAll(line, "\t", " ")
	}
	cells := delimited.Fields(line, separator)
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

var mayBeGrouped = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)

// convertDecimalCommas turns decimal commas into points, if that is surely what they are.
func convertDecimalCommas(rows []row) error {
	var ambiguity error
	var numbers []*string
	decimal, points := false, false
	for _, r := range rows {
		for i, cell := range r.cells {
			if !strings.Contains(cell, ",") || !delimited.DecimalComma.MatchString(cell) {
				points = points || strings.Contains(cell, ".") && !isWord(cell)
				continue
			}
			if ambiguity == nil {
				ambiguity = r.errorAt(i, "the comma in %q may mark decimals or thousands: "+
					"write a decimal point, and no thousands mark", cell)
			}
			numbers, decimal = append(numbers, &r.cells[i]), decimal || !mayBeGrouped.MatchString(cell)
		}
	}
	if !decimal || points {
		return ambiguity
	}
	for _, cell := range numbers {
		*cell = strings.Replace(*cell, ",", ".", 1)
	}
	return nil
}

func isWord(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil && !errors.Is(err, strconv.ErrRange)
}

func isNumber(cell string) bool { return !isWord(cell) }

func (r row) allWords() bool { return !slices.ContainsFunc(r.cells, isNumber) }

// surelyHeader tells a header from a title or a row of units by the words that headers use.
func (r row) surelyHeader() bool {
	return len(r.cells) > 1 && r.allWords() &&
		(r.cells[0] != "" && taskHeading.MatchString(r.cells[0]) ||
			slices.ContainsFunc(r.cells, deadlineHeading.MatchString))
}

// withoutTitles drops the rows above a header of words, unless one may be a header or hold times itself.
func withoutTitles(rows []row) []row {
	const mostTitles = 10
	for at := range min(mostTitles+1, len(rows)-1) {
		header, width := rows[at], len(rows[at+1].cells)
		if !header.allWords() || rows[at+1].allWords() {
			continue
		}
		for _, r := range rows[:at] {
			fits := len(r.cells) == width || len(r.cells) == width-1
			if isNumber(r.cells[0]) || fits && (!header.surelyHeader() || !r.allWords() || r.surelyHeader()) {
				return rows
			}
		}
		return rows[at:]
	}
	return rows
}

func (r row) errorAt(column int, format string, arguments ...any) error {
	return fmt.Errorf("line %d, column %d: %s", r.line, column+1, fmt.Sprintf(format, arguments...))
}

// time reads a cell that holds a time, or inf.
func (r row) time(column int) (float64, error) {
	cell := r.cells[column]
	switch value, err := strconv.ParseFloat(cell, 64); {
	case cell == "":
		return 0, r.errorAt(column, "the cell is empty: write a number, or inf")
	case err != nil && isWord(cell) || math.IsNaN(value):
		return 0, r.errorAt(column, "%.40q is not a number", cell)
	case value < 0:
		return 0, r.errorAt(column, "%.40s is negative", cell)
	case err != nil || value > etc.MaxTime && !math.IsInf(value, 1):
		return 0, r.errorAt(column, "%.40s is over %g, which is the limit", cell, etc.MaxTime)
	default:
		return cmp.Or(value, 0), nil // not -0
	}
}

func cellsIn(rows []row, column int) []string {
	cells := make([]string, len(rows))
	for i, r := range rows {
		cells[i] = r.cells[column]
	}
	return cells
}
