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

	"github.com/gridboost/gridboost/internal/input/delimited"
)

var libsvmStart = regexp.MustCompile(`^\s*[-+.\w]+\s+(qid:\d+\s+)?\d+:[-+.\w]+(\s+\d+:|\s*#|\s*$)`)

// isLIBSVM looks at the first line that has more than a label.
func isLIBSVM(text *textFile) bool {
	lines, err := text.lines()
	for err == nil && lines.Scan() && lines.Number < sampleLines {
		line := bytes.TrimSpace(lines.Bytes())
		if _, onlyLabel := delimited.ParseNumber(line, '.'); len(line) > 0 && line[0] != '#' && !onlyLabel {
			return libsvmStart.Match(line)
		}
	}
	return false
}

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
	var labels []string
	var lines []int
	err := scanLIBSVM(text, func(line int, label []byte) {
		labels, lines = append(labels, cleanText(label)), append(lines, line)
	}, func(at int, _ float64) bool { used[at] = true; return true })
	if err != nil {
		return nil, err
	}
	s, err := l.newSheet(len(labels), len(used))
	if err != nil {
		return nil, err
	}
	s.labels, s.lines = labels, lines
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
			name, number, paired := bytes.Cut(field, []byte(":"))
			if first && paired {
				return fmt.Errorf("line %d starts with %.40q, not with a label", lines.Number, field)
			} else if first {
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
