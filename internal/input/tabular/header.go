package tabular

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
)

// layout is where a table starts in its file.
type layout struct {
	separator byte
	line      int  // the line of the header, or else of the first row
	header    bool // whether the table has a header
	numbered  bool // whether the header was guessed, though it has only numbers
	short     bool // whether the header lacks a cell above the row names, as R writes it
	width     int  // the number of columns, if there is no header
	titles    int  // the number of records above the table
	// rowMetadata and columnMetadata count the columns and the lines of a GCT file that hold no values.
	rowMetadata, columnMetadata int
}

// idHeadings are the usual headings of a column of names.
var idHeadings = append(strings.Fields("id id_ref name sample sample_id gene gene_id feature probe variable"), "")

func (s *sample) layout(d dialect, transposed bool) (layout, error) {
	first := s.firstOfTable(transposed)
	if d.headerLine > 0 {
		if first = slices.IndexFunc(s.records, func(r sampleRecord) bool { return r.line == d.headerLine }); first < 0 {
			return layout{}, fmt.Errorf("--header-row %d: that line is empty, or not among the first %d",
				d.headerLine, s.records[len(s.records)-1].line)
		}
	}
	top, below := s.records[first], s.records[first+1:]
	at := layout{separator: s.separator, line: top.line, titles: first, header: d.headerLine > 0, width: top.used}
	indented := len(below) > 0
	for _, r := range below {
		at.width = max(at.width, r.used)
		indented = indented && (r.width == top.width+1 || strings.HasPrefix(r.cells[0], "#"))
	}
	at.short = indented && at.width == top.width+1 && d.headerLine != noHeader
	switch {
	case d.headerLine != 0:
	case transposed:
		at.header = at.short || namesExamples(top, below)
	default:
		at.header = top.named || namesColumns(top, below, d) || at.short && !slices.ContainsFunc(top.cells, isNumber)
	}
	at.short = at.short && at.header
	at.numbered = at.header && d.headerLine == 0 && countFunc(top.cells, isNumber) == min(top.used, sampleCells)
	return at, nil
}

// firstOfTable passes over titles and comments: records that are narrower or emptier than those of the table.
func (s *sample) firstOfTable(transposed bool) int {
	fullest := 0
	for _, r := range s.records {
		fullest = max(fullest, countFilled(r.cells))
	}
	first := slices.IndexFunc(s.records, func(r sampleRecord) bool {
		filled, numbers := countFilled(r.cells), countFunc(r.cells, isNumber)
		return filled == numbers ||
			2*filled > fullest && (r.width >= s.width-1 || s.separator == '\t' && filled == fullest)
	})
	first = max(first, 0)
	named := slices.IndexFunc(s.records, func(r sampleRecord) bool { return r.named && (r.used > 1 || fullest == 1) })
	if named >= 0 && !transposed {
		return named
	}
	// A comment may have the width of the table by chance, but so may the header of numpy.savetxt.
	for first+1 < len(s.records) && strings.HasPrefix(s.records[first].cells[0], "#") &&
		!slices.ContainsFunc(s.records[first+1].cells, isNumber) {
		first++
	}
	return first
}

// namesColumns reports whether a record is a header: all text, text above numbers, or a sequence.
func namesColumns(top sampleRecord, below []sampleRecord, d dialect) bool {
	isText := func(cell string) bool { return !isNumber(cell) && !d.isMissing(cell, guessed) }
	if !slices.ContainsFunc(top.cells, isNumber) {
		return true
	}
	for j, cell := range top.cells {
		if !isText(cell) {
			continue
		}
		numbers := countFunc(below, func(r sampleRecord) bool { return j < len(r.cells) && isNumber(r.cells[j]) })
		if 2*numbers > len(below) || slices.Contains(idHeadings, strings.ToLower(cell)) {
			return true
		}
	}
	return isScale(top, below)
}

// namesExamples is namesColumns for a table with a row for each feature.
func namesExamples(top sampleRecord, below []sampleRecord) bool {
	names := top.cells[1:]
	texts := slices.DeleteFunc(slices.Clone(names), isNumber)
	return 2*len(slices.Compact(slices.Sorted(slices.Values(texts)))) > len(names) ||
		slices.Contains(idHeadings, strings.ToLower(top.cells[0])) ||
		isScale(top, below)
}

// isScale reports whether a record is a sequence, unlike the one below it.
func isScale(top sampleRecord, below []sampleRecord) bool {
	return delimited.IsSequence(top.cells) && (len(below) == 0 || !delimited.IsSequence(below[0].cells))
}

// headings cleans a header's cells.
func (at layout) headings(header *delimited.Reader) []string {
	names := cleanAll(header.Cells[:header.Used()])
	if at.separator == ' ' && names[0] == "#" && len(names) > 1 {
		names = names[1:]
	}
	if names[0] == "Unnamed: 0" {
		names[0] = ""
	}
	if !isNumber(names[len(names)-1]) && at.separator != ' ' && !strings.HasPrefix(names[0], "# of") {
		names[0] = strings.TrimPrefix(names[0], "# ") // as numpy.savetxt writes it
	}
	if at.short {
		return append([]string{""}, names...)
	}
	return names
}

func countFunc[T any](all []T, counts func(T) bool) (n int) {
	for _, one := range all {
		if counts(one) {
			n++
		}
	}
	return n
}

func countFilled(cells []string) int {
	return countFunc(cells, func(cell string) bool { return cell != "" })
}
