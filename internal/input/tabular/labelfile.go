package tabular

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/input/parquet"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

var labelHeadings = []string{"label", "labels", "class", "target", "y"}

// labelFile is the file of --labels, as text.
type labelFile struct {
	headings []string   // nil without a header
	columns  [][]string // with "" for a missing value
	lines    []int      // nil for an array or Parquet
}

// find returns a column's number, or -1. There need be no file.
func (f *labelFile) find(name string) int {
	if f == nil || name == "" {
		return -1
	}
	return slices.Index(f.headings, name)
}

func (f *labelFile) place(i int) string {
	if f.lines == nil {
		return fmt.Sprintf("index %d", i)
	}
	return fmt.Sprintf("line %d", f.lines[i])
}

func (l *loader) readLabelFile() (*labelFile, error) {
	if infile.IsFolder(l.Labels) {
		t, err := parquet.OpenFolder(l.Labels)
		if err != nil {
			return nil, err
		}
		defer t.Close()
		return l.readParquetLabels(t)
	}
	file, err := infile.Open(l.Labels)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if isParquet(file) {
		t, err := parquet.OpenFile(file)
		if err != nil {
			return nil, err
		}
		return l.readParquetLabels(t)
	}
	if _, err := file.SizeInMemory(infile.NoLimit); err != nil {
		return nil, err
	}
	text, array, err := l.open(file, "")
	if err != nil {
		return nil, err
	}
	if array != nil {
		labels, err := labelset.FromArray(array)
		return &labelFile{columns: [][]string{labels}}, err
	}
	if clsStart.MatchString(text.firstLines(2)) {
		return l.readCLS(text)
	}
	f, separator, err := l.parseLabels(text, 0)
	if err == nil && separator == ' ' && repeated(f.columns[0]) != nil { // the blanks are within the labels
		f, _, err = l.parseLabels(text, delimited.NoSeparator)
	}
	return f, err
}

func (l *loader) parseLabels(text *textFile, separator byte) (*labelFile, byte, error) {
	sample, err := text.takeSample(separator, l.kinds)
	if err != nil {
		return nil, 0, err
	}
	at, err := sample.layout(dialect{}, false)
	if err != nil {
		return nil, 0, err
	}
	r, err := text.records(at)
	if err != nil {
		return nil, 0, err
	}
	f := &labelFile{columns: make([][]string, at.width)}
	for err = r.Next(); err == nil; err = r.Next() {
		cells := cleanAll(r.Cells)
		if at.short && r.Line == at.line {
			cells = append([]string{""}, cells...)
		}
		if r.Used() > at.width {
			return nil, 0, fmt.Errorf("line %d has %d cells, but the lines before it have %d",
				r.Line, len(cells), at.width)
		}
		cells = append(cells, make([]string, max(0, at.width-len(cells)))...)
		for j := range f.columns {
			if l.dialect.isMissing(cells[j], verbatim) {
				cells[j] = ""
			}
			f.columns[j] = append(f.columns[j], cells[j])
		}
		f.lines = append(f.lines, r.Line)
	}
	if !errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	f.columns = slices.DeleteFunc(f.columns, func(texts []string) bool { return slices.Max(texts) == "" })
	if len(f.columns) == 0 {
		return nil, 0, errors.New("the file holds no labels")
	}
	if sample.records[at.titles].named || at.short || f.startsWithHeadings() {
		for j, texts := range f.columns {
			f.headings, f.columns[j] = append(f.headings, texts[0]), texts[1:]
		}
		f.lines = f.lines[1:]
	}
	return f, at.separator, nil
}

// startsWithHeadings reports whether the first record differs from the others: labels recur, headings do not.
func (f *labelFile) startsWithHeadings() bool {
	for _, texts := range f.columns {
		first, rest := texts[0], texts[1:]
		if first != "" && !isNumber(first) && slices.Contains(rest, first) {
			return false
		}
	}
	return len(f.lines) > 1 && slices.ContainsFunc(f.columns, func(texts []string) bool {
		first, rest := texts[0], texts[1:]
		return first != "" && !isNumber(first) && (isLabelHeading(first) || repeated(rest) != nil)
	})
}

func isLabelHeading(name string) bool { return slices.Contains(labelHeadings, strings.ToLower(name)) }
