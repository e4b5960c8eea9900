package delimited

import (
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// Sample describes the first records of a text, as one separator splits them.
type Sample struct {
	// Width is the commonest number of cells in a record that is no comment.
	Width int
	// Err is the first error before any record. It need not be fatal, as a title may hold quotes in any way.
	Err error

	records, agreeing int // all, and those of that width
}

// TakeSample visits the records in the first lines of a text, from the line with the number from.
func TakeSample(start []byte, separator byte, from int, visit func(*Reader)) (s Sample) {
	lines := infile.NewScanner(bytes.NewReader(start))
	lines.Buffer(nil, math.MaxInt)
	widths := map[int]int{}
	for r := NewReader(lines, separator, from); ; {
		if err := r.Next(); err != nil {
			if s.records > 0 || s.Err != nil || errors.Is(err, io.EOF) {
				return s
			}
			s.Err = err
			continue
		}
		visit(r)
		s.records++
		if width := len(r.Cells); !bytes.HasPrefix(r.Cells[0], []byte("#")) {
			if widths[width]++; widths[width] > s.agreeing || widths[width] == s.agreeing && width > s.Width {
				s.Width, s.agreeing = width, widths[width]
			}
		}
	}
}

// GuessForTable finds the separator of a table whose cells may hold any text: the one that splits most of
// the first lines alike. A tie goes to the character that is least likely to be part of a cell.
func GuessForTable(start []byte) byte {
	guess, best := byte(NoSeparator), Sample{}
	for _, separator := range []byte("\t;|, ") {
		if bytes.IndexByte(start, separator) < 0 || separator == ' ' && 2*best.agreeing > best.records {
			continue
		}
		s := TakeSample(start, separator, 1, func(*Reader) {})
		if s.Width > 1 && s.agreeing > best.agreeing && (separator != ' ' || 2*s.agreeing >= s.records) {
			guess, best = separator, s
		}
	}
	return guess
}

var (
	// DecimalComma matches a number such as 1,5.
	DecimalComma = regexp.MustCompile(`^\d*,\d+([eE][-+]?\d+)?$`)

	quoted     = regexp.MustCompile(`"[^"]*"`)
	paddedMark = regexp.MustCompile(`\s*([,;])\s*`)
)

// GuessForNumbers finds the separator of lines of numbers, which need not be equally wide: the one that
// most of them hold, so that a name may hold the others. Ties go as in GuessForTable.
func GuessForNumbers(lines ...string) byte {
	votes := map[byte]int{}
	for _, line := range lines {
		for _, separator := range separatorsIn(line) {
			votes[separator]++
		}
	}
	return slices.MaxFunc([]byte("\t;, "), func(a, b byte) int { return votes[a] - votes[b] })
}

// separatorsIn leaves out what is quoted, padding and decimal commas. Spaces count only if nothing else does.
func separatorsIn(line string) (found []byte) {
	line = paddedMark.ReplaceAllString(quoted.ReplaceAllString(strings.TrimSpace(line), "q"), "$1")
	for _, separator := range []byte("\t;") {
		if strings.IndexByte(line, separator) >= 0 {
			found = append(found, separator)
		}
	}
	for cell := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == '\t' || r == ';' }) {
		if strings.Contains(cell, ",") && (found == nil || !DecimalComma.MatchString(cell)) {
			return append(found, ',')
		}
	}
	if found == nil && strings.Contains(line, " ") {
		return []byte{' '}
	}
	return found
}
