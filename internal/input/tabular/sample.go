package tabular

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// A sample has enough lines to outnumber any titles, and of long lines only a few.
const (
	sampleLines, sampleBytes = 200, 1 << 20
	fewestSampleLines        = 4
	sampleCells              = 1000 // of each line, as text
)

var separatorLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t ]*$`)

// sampled is one of the first records.
type sampled struct {
	line  int
	width int      // in cells
	used  int      // up to the last cell that is not empty
	cells []string // the first ones
	// named says that it holds a name that flags or the model give.
	named bool
}

// sample is the start of a file, split by one separator.
type sample struct {
	separator byte
	records   []sampled
	width     int // the commonest
	agreeing  int // records of that width
	err       error
}

// takeSample finds the separator, unless given, that splits most of the first lines alike.
func (t *textFile) takeSample(separator byte, names map[string]kind) (*sample, error) {
	start, err := t.start()
	if err != nil {
		return nil, err
	}
	from := 1
	first, _, _ := bytes.Cut(start, []byte("\n"))
	if declared := separatorLine.FindSubmatch(first); declared != nil {
		if from = 2; separator == 0 {
			separator = declared[1][0]
		}
	}
	if t.workbook {
		separator = '\t'
	}
	head := &textFile{file: infile.FromBytes(start), size: len(start)}
	if separator == 0 {
		separator = head.guessSeparator(start)
	}
	s := head.split(separator, from, func(r *recordReader, record *sampled) {
		record.cells = cleanAll(r.cells[:min(len(r.cells), sampleCells)])
		record.named = slices.ContainsFunc(r.cells, func(cell []byte) bool {
			k, named := names[string(bytes.TrimSpace(cell))]
			return named && k != ignored && !isNumber(string(cell))
		})
	})
	switch {
	case len(s.records) > 0:
		return s, nil
	case s.err != nil:
		return nil, s.err
	}
	return nil, errNoRows
}

// start returns the first lines, ending in LF.
func (t *textFile) start() (start []byte, err error) {
	lines, err := t.lines()
	if err != nil {
		return nil, err
	}
	for filled := 0; filled < sampleLines && (len(start) < sampleBytes || filled < fewestSampleLines) && lines.Scan(); {
		if start = append(append(start, lines.Bytes()...), '\n'); len(bytes.Trim(lines.Bytes(), ",;\t ")) > 0 {
			filled++
		}
	}
	return start, lines.Err()
}

// guessSeparator prefers the characters that are least likely to be part of a cell.
func (t *textFile) guessSeparator(start []byte) byte {
	best := &sample{separator: noSeparator}
	for _, separator := range []byte("\t;|, ") {
		if bytes.IndexByte(start, separator) < 0 || separator == ' ' && 2*best.agreeing > len(best.records) {
			continue
		}
		s := t.split(separator, 1, func(*recordReader, *sampled) {})
		if s.width > 1 && s.agreeing > best.agreeing && (separator != ' ' || 2*s.agreeing >= len(s.records)) {
			best = s
		}
	}
	return best.separator
}

func (t *textFile) split(separator byte, from int, describe func(*recordReader, *sampled)) *sample {
	s := &sample{separator: separator}
	r, err := t.records(separator, from)
	widths := map[int]int{}
	for err == nil {
		if err = r.next(); err != nil {
			if len(s.records) == 0 && !errors.Is(err, io.EOF) && s.err == nil {
				s.err, err = err, nil // a title may hold quotes in any way
			}
			continue
		}
		record := sampled{line: r.line, width: len(r.cells), used: usedCells(r.cells)}
		describe(r, &record)
		s.records = append(s.records, record)
		if bytes.HasPrefix(r.cells[0], []byte("#")) {
			continue
		}
		if widths[record.width]++; widths[record.width] > s.agreeing || widths[record.width] == s.agreeing && record.width > s.width {
			s.width, s.agreeing = record.width, widths[record.width]
		}
	}
	return s
}

func usedCells(cells [][]byte) int {
	used := len(cells)
	for used > 0 && !isFilled(cells[used-1]) {
		used--
	}
	return used
}
