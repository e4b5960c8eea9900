package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/input/parquet"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

const zipMagic, sniffedBytes = "PK\x03\x04", 512

// readSheet tells the formats apart by content.
func (l *loader) readSheet() (*sheet, error) {
	if infile.IsFolder(l.Data) {
		t, err := parquet.OpenFolder(l.Data)
		if err != nil {
			return nil, err
		}
		defer t.Close()
		return l.parseMatchingNames(func() (*sheet, error) { return l.readParquet(t) })
	}
	file, err := l.openData()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return l.parseMatchingNames(func() (*sheet, error) { return l.parseSheet(file) })
}

// parseMatchingNames parses again if a flag turns out to name a column in another case.
func (l *loader) parseMatchingNames(parse func() (*sheet, error)) (*sheet, error) {
	s, err := parse()
	if err != nil || !l.matchNamesIgnoringCase(s) {
		return s, err
	}
	if err := l.resolveFlags(); err != nil {
		return nil, err
	}
	return parse()
}

func (l *loader) openData() (*infile.File, error) {
	if l.Memory == 0 {
		return infile.Open(l.Data)
	}
	return infile.OpenLarge(l.Data, l.mostInMemory()/4) // Reading a pipe takes a few times its size.
}

// matchNamesIgnoringCase lets a flag name a column in another case, if only one column fits.
func (l *loader) matchNamesIgnoringCase(s *sheet) (changed bool) {
	if l.Labels != "" { // the name may be one of that file's
		return false
	}
	for _, name := range []*string{&l.Target, &l.ID, &l.Group, &l.Weights} {
		fits := func(c column) bool { return strings.EqualFold(c.name, *name) }
		if *name != "" && s.find(*name) < 0 && countFunc(s.columns, fits) == 1 {
			*name, changed = s.columns[slices.IndexFunc(s.columns, fits)].name, true
		}
	}
	return changed
}

func (l *loader) parseSheet(file *infile.File) (*sheet, error) {
	if isParquet(file) {
		t, err := parquet.OpenFile(file)
		if err != nil {
			return nil, err
		}
		return l.readParquet(t)
	}
	text, array, err := l.open(file, l.Sheet)
	switch {
	case err != nil:
		return nil, err
	case l.Sheet != "" && (text == nil || !text.workbook):
		return nil, errors.New("--sheet is for xlsx workbooks, and this is none")
	case array != nil:
		return l.readArray(array)
	case text.workbook:
	case isARFF(text):
		return l.readARFF(text)
	case l.dialect.headerLine == 0 && gctStart.MatchString(text.firstLines(2)):
		return l.readGCT(text)
	case l.dialect.separator == 0 && isLIBSVM(text):
		return l.readLIBSVM(text)
	}
	return l.readDelimited(text)
}

// open returns a file's content as text or as an array.
func (l *loader) open(file *infile.File, sheet string) (*textFile, *ndarray.Array, error) {
	start, err := file.Head(sniffedBytes)
	switch {
	case err != nil:
		return nil, nil, err
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return nil, nil, errors.New("it is an old or encrypted Excel file; save it as plain xlsx or CSV")
	case bytes.HasPrefix(start, []byte(zipMagic)):
		text, err := l.readWorkbook(file, sheet)
		return text, nil, err
	}
	array, err := ndarray.Open(file)
	if err == nil {
		return nil, array, array.CheckSize()
	} else if !errors.Is(err, ndarray.ErrFormat) {
		return nil, nil, err
	}
	text, err := measure(file)
	return text, nil, err
}

func (l *loader) readArray(array *ndarray.Array) (*sheet, error) {
	switch {
	case array.Element.IsText():
		return nil, errors.New("the array holds text; save a table with text as CSV")
	case len(array.Shape) != 2:
		return nil, fmt.Errorf("the shape is %s, but a table has two dimensions", array.ShapeText())
	}
	rows, columns := array.Shape[0], array.Shape[1]
	if l.FeaturesInRows {
		rows, columns = columns, rows
	}
	s, err := l.newSheet(rows, columns)
	if err != nil {
		return nil, err
	}
	for j := range columns {
		s.add(strconv.Itoa(j), l.kinds)
	}
	if array.Fortran != l.FeaturesInRows {
		s.rows = rows
		return s, eachRun(array, s.cells.putColumn)
	}
	w := newRowWriter(s)
	err = eachRun(array, func(_ int, row []float64) { copy(w.next(), row) })
	w.flush()
	return s, err
}

// eachRun passes on a matrix in stored order: row by row, or column by column if it is in Fortran order.
func eachRun(array *ndarray.Array, visit func(run int, values []float64)) error {
	length, element := array.Shape[1], array.Element
	if array.Fortran {
		length = array.Shape[0]
	}
	values := make([]float64, length)
	return array.Each(length, func(run int, raw []byte) error {
		for i := range values {
			values[i] = element.Number(raw[i*element.Size:])
		}
		visit(run, values)
		return nil
	})
}
