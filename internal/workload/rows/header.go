package rows

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
)

// header is the line of names of a text, or the names of Parquet's columns. Arrays have none.
type header struct {
	file  string
	names []string
}

// check refuses a header of the same width that has other names, or has them in another order.
func (h header) check(other header) error {
	for j := range min(len(h.names), len(other.names)) {
		want, got := strings.TrimSpace(h.names[j]), strings.TrimSpace(other.names[j])
		if !strings.EqualFold(got, want) {
			return badFile(other.file, fmt.Errorf("its column %d is called %.40q, but that of %s is called %.40q; "+
				"the headers must have the same names in the same order", j+1, got, h.file, want))
		}
	}
	return nil
}

// CheckNames refuses another matrix whose header, if both have one, differs from that of m. It is for App.Load.
func (m *Matrix) CheckNames(other *Matrix) error { return m.layout.header.check(other.layout.header) }

// checkFirstRows takes the cells of the first two lines, and the line of the first row.
func checkFirstRows(firstRows [][]string, line int) error {
	if len(firstRows) == 0 {
		return errors.New("it has no rows")
	}
	switch top := firstRows[0]; {
	case len(top) > 1 && top[0] == "0" && delimited.IsCounter(top):
		return fmt.Errorf("line %d counts from 0, and may be a header or a row; "+
			"remove it, or put a line of names above it", line)
	case !isHeader(top):
	case len(firstRows) == 1:
		return errors.New("it has no rows of numbers")
	case len(top) != len(firstRows[1]):
		return fmt.Errorf("line %d has %d cells, but the header above it has %d", line, len(firstRows[1]), len(top))
	case top[0] == "":
		return errors.New("the first column has no name, and may be an index; remove it, or name it")
	}
	return nil
}

func isHeader(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		_, err := parseCell([]byte(cell))
		return err == nil || len(cell) > 0 && strings.Trim(cell, "0123456789+-,.") == ""
	})
}

// isScale reports whether numbers could name columns: a sequence, or whole numbers in equal steps, such as years.
func isScale(cells []string) bool {
	const fewest = 3
	numbers := make([]int, len(cells))
	for j, cell := range cells {
		var err error
		numbers[j], err = strconv.Atoi(strings.TrimSpace(cell))
		if err != nil || j > 1 && numbers[j]-numbers[j-1] != numbers[1]-numbers[0] {
			return delimited.IsSequence(cells)
		}
	}
	return len(cells) >= fewest && numbers[0] != numbers[1]
}
