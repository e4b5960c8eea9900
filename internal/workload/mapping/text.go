// Package mapping reads, compares and shows what the map command works on.
package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	for number, line := range filledLines(text) {
		if strings.Count(line, ",")+strings.Count(line, ";")+strings.Count(line, "\t") > 2*MaxTimes {
			return nil, errTooMany
		}
		cells, err := split(line, separator)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		if total += len(cells); total > 2*MaxTimes { // there may be names too
			return nil, errTooMany
		}
		if len(cells) > 0 {
			rows = append(rows, row{number, cells})
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("it is empty")
	}
	return rows, settleCommas(rows)
}

// filledLines leaves out blank lines and comments.
func filledLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for number, line := range infile.Lines(text) {
			if bare := strings.TrimSpace(line); bare != "" && !isComment(bare) && !yield(number, line) {
				return
			}
		}
	}
}

// isComment spares tasks with names such as #7.
func isComment(line string) bool {
	rest, marked := strings.CutPrefix(line, "#")
	return marked && (rest == "" || rest[0] < '0' || rest[0] > '9') || strings.HasPrefix(line, "sep=")
}

var (
	withComma    = regexp.MustCompile(`^\d*,\d+([eE][-+]?\d+)?$`)
	mayBeGrouped = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
)

// settleCommas turns decimal commas into points, if that is surely what they are.
func settleCommas(rows []row) error {
	var doubt error
	var numbers []*string
	decimal, points := false, false
	for _, r := range rows {
		for i, cell := range r.cells {
			if !strings.Contains(cell, ",") || !withComma.MatchString(cell) {
				points = points || strings.Contains(cell, ".") && !isWord(cell)
				continue
			}
			if doubt == nil {
				doubt = r.errorAt(i, "the comma in %q may mark decimals or thousands: write a decimal point, and no thousands mark", cell)
			}
			numbers, decimal = append(numbers, &r.cells[i]), decimal || !mayBeGrouped.MatchString(cell)
		}
	}
	if !decimal || points {
		return doubt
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
		(r.cells[0] != "" && taskHeading.MatchString(r.cells[0]) || slices.ContainsFunc(r.cells, deadlineHeading.MatchString))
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

// counting reports whether the n cells are 0, 1, 2, ... or 1, 2, 3, ...
func counting(n int, cell func(i int) string) bool {
	first := slices.Index([]string{"0", "1"}, cell(0))
	for i := 0; i < n && first >= 0; i++ {
		if cell(i) != strconv.Itoa(first+i) {
			return false
		}
	}
	return first >= 0
}
