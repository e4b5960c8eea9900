package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
)

// libsvmLabel is one label, a list of them, or a label with a weight.
const libsvmLabel = `^\s*([-+.\w]+|\d+(,\d+)+|[-+.\d]+:[-+.\w]+)(\s+qid:\d+)?`

var (
	libsvmRow      = regexp.MustCompile(libsvmLabel + `\s+\d+:[-+.\w]+(\s+\d+:|$)`)
	libsvmEmptyRow = regexp.MustCompile(libsvmLabel + `$`)
)

// isLIBSVM looks at the first line that has more than a label.
func isLIBSVM(text *textFile) bool {
	lines, err := text.lines()
	for rows := 0; err == nil && rows < mostEmptyRows && lines.Scan(); {
		line, _, _ := bytes.Cut(lines.Bytes(), []byte("#"))
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		if rows++; len(line) > longestEmptyRow || !libsvmEmptyRow.Match(line) {
			return libsvmRow.Match(line)
		}
	}
	return false
}

// These bound the search for the first cell of a LIBSVM file, which other text pays for too.
const mostEmptyRows, longestEmptyRow = 10_000, 100

// libsvmLabels collects the first fields of the lines.
type libsvmLabels struct {
	texts []string
	lines []int
	// weighted says that some first field must be label:weight. Otherwise the rows may just lack labels.
	weighted bool
}

// noteFirstCell looks for a label that could not be an index, as indices have no sign and rise along a line.
func (f *libsvmLabels) noteFirstCell(at int) {
	if label, _, paired := strings.Cut(f.texts[len(f.texts)-1], ":"); paired {
		number, err := strconv.ParseUint(label, 10, 31)
		f.weighted = f.weighted || err != nil || int(number) >= at
	}
}

// giveTo sets the sheet's labels and weights. used says whether the labels are trained or tested on.
func (f *libsvmLabels) giveTo(s *sheet, used bool) error {
	s.labels, s.lines = f.texts, f.lines
	for i, field := range f.texts {
		label, text, paired := strings.Cut(field, ":")
		switch {
		case used && strings.Contains(label, ","):
			return fmt.Errorf("line %d has several labels, %.40q, but a row can be of one class only; "+
				"give one label for each row, here or in a file for --labels", f.lines[i], label)
		case paired && (!f.weighted || !isNumber(label)):
			return fmt.Errorf("line %d starts with %.40q, not with a label; "+
				"if that is label:weight, write the first label with a sign, such as +1", f.lines[i], field)
		case paired:
			weight, err := parseWeight(text)
			if err != nil {
				return fmt.Errorf("line %d: %w", f.lines[i], err)
			}
			s.labels[i] = label
			s.weigh(i, weight)
		}
	}
	if used && s.weights != nil {
		s.note("line %d and others like it start with label:weight", f.lines[slices.IndexFunc(s.weights, isNotOne)])
	}
	return nil
}

func isNotOne(weight float64) bool { return weight != 1 }

// readLIBSVM makes a column of each index that occurs or that the model needs, named by it.
func (l *loader) readLIBSVM(text *textFile) (*sheet, error) {
	if l.FeaturesInRows {
		return nil, errors.New("--features-in-rows does not apply to a LIBSVM file")
	}
	used := map[int]bool{}
	for _, c := range l.needed() {
		if at, err := strconv.Atoi(c.Name); err == nil {
			used[at] = true
		}
	}
	var labels libsvmLabels
	var firstCell bool
	err := scanLIBSVM(text, func(line int, label []byte) {
		labels.texts, labels.lines, firstCell = append(labels.texts, cleanText(label)), append(labels.lines, line), true
	}, func(at int, _ float64) bool {
		if firstCell {
			labels.noteFirstCell(at)
		}
		used[at], firstCell = true, false
		return true
	})
	if err != nil {
		return nil, err
	}
	s, err := l.newSheet(len(labels.texts), len(used))
	if err == nil {
		err = labels.giveTo(s, l.labelled && l.Labels == "" && l.Target == "")
	}
	if err != nil {
		return nil, err
	}
	numbers := make(map[int]int, len(used))
	for j, at := range slices.Sorted(maps.Keys(used)) {
		numbers[at] = j
		s.add(strconv.Itoa(at), l.kinds)
	}
	return s, fillLIBSVM(s, text, numbers)
}

// fillLIBSVM stores the cells. numbers gives the column of each index.
func fillLIBSVM(s *sheet, text *textFile, numbers map[int]int) error {
	// In memory only the cells that occur are written, which is much faster for sparse rows.
	addRow, put := func() { s.rows++ }, func(j int, value float64) { s.values(j)[s.rows-1] = value }
	if _, inMemory := s.cells.(*memoryCells); !inMemory {
		w := newRowWriter(s)
		defer w.flush()
		var row []float64
		addRow, put = func() { row = w.next(); clear(row) }, func(j int, value float64) { row[j] = value }
	}
	lastRow := make([]int, len(numbers)) // the last row, from 1, that set each column
	err := scanLIBSVM(text, func(int, []byte) {
		if s.rows < s.mostRows {
			addRow()
		}
	}, func(at int, value float64) bool {
		j := numbers[at]
		fresh := lastRow[j] != s.rows
		put(j, value)
		lastRow[j] = s.rows
		return fresh
	})
	if err == nil && s.rows < s.mostRows {
		return errChanged
	}
	return err
}

// scanLIBSVM passes on each line's label and then its cells. cell reports whether the index is new in that line.
func scanLIBSVM(text *textFile, row func(line int, label []byte), cell func(at int, value float64) bool) error {
	lines, err := text.lines()
	if err != nil {
		return err
	}
	for lines.Scan() {
		line, _, _ := bytes.Cut(lines.Bytes(), []byte("#"))
		first := true
		for field := range bytes.FieldsSeq(line) {
			name, number, _ := bytes.Cut(field, []byte(":"))
			if first {
				row(lines.Number, field)
				first = false
				continue
			} else if string(name) == "qid" {
				continue
			}
			at, err := strconv.Atoi(string(name))
			value, ok := delimited.ParseNumber(number, '.')
			if !ok && bytes.EqualFold(number, []byte("nan")) {
				value, ok = math.NaN(), true
			}
			switch {
			case at > delimited.MaxCells:
				return fmt.Errorf("line %d: the index %.40s is over the limit of %d",
					lines.Number, name, delimited.MaxCells)
			case err != nil || at < 0 || !ok:
				return fmt.Errorf("line %d: %.40q is not index:number", lines.Number, field)
			case !cell(at, value):
				return fmt.Errorf("line %d has the index %d twice", lines.Number, at)
			}
		}
	}
	return lines.Err()
}
