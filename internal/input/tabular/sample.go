package tabular

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/gridboost/gridboost/internal/input/delimited"
)

// A sample has enough lines to outnumber any titles, and of long lines only a few.
const (
	sampleLines, sampleBytes = 200, 1 << 20
	fewestSampleLines        = 4
	sampleCells              = 1000 // the most cells of a line that are kept
)

var separatorLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t ]*$`)

// sampleRecord is one of the first records.
type sampleRecord struct {
	line  int
	width int      // the number of cells
	used  int      // the number up to the last cell that is not empty
	cells []string // the first sampleCells of them
	// named says that the record holds a name that flags or the model give.
	named bool
}

// sample is the start of a file, split by one separator.
type sample struct {
	separator byte
	records   []sampleRecord
	width     int // the commonest number of cells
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
	if separator == 0 {
		separator = delimited.GuessForTable(start)
	}
	var records []sampleRecord
	found := delimited.TakeSample(start, separator, from, func(r *delimited.Reader) {
		record := sampleRecord{line: r.Line, width: len(r.Cells), used: r.Used()}
		record.cells = cleanAll(r.Cells[:min(len(r.Cells), sampleCells)])
		record.named = slices.ContainsFunc(r.Cells, func(cell []byte) bool {
			k, named := names[string(bytes.TrimSpace(cell))]
			return named && k != ignored && !isNumber(string(cell))
		})
		records = append(records, record)
	})
	if len(records) == 0 {
		return nil, cmp.Or(found.Err, errNoRows)
	}
	return &sample{separator, records, found.Width}, nil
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
