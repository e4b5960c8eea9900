package rows

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"unsafe"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/sched/reduce"
)

const (
	// partCells is about how much is parsed to find a single row before the chunks are known.
	partCells = 1 << 15
	// scanBytes is read at a time, and maxLine is the longest line.
	scanBytes = 1 << 20
	maxLine   = 64 << 20
)

// storedFile is an io.ReaderAt for reads that lie within the file.
type storedFile struct {
	store  *reduce.Store
	number int
}

func (f storedFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.store.ReadAt(p, f.number, offset); err != nil {
		return 0, err
	}
	return len(p), nil
}

// scanRows visits the lines that hold something, from a part's start to its file's end, until visit returns false.
func scanRows(store *reduce.Store, from part, visit func(row []byte, offset int64, line int) bool) error {
	file := store.Files()[from.File]
	lines := infile.NewScanner(io.NewSectionReader(storedFile{store, from.File}, from.Offset, file.Size-from.Offset))
	lines.Buffer(make([]byte, scanBytes), maxLine)
	lines.Number, lines.Offset = from.Line-1, from.Offset
	for lines.Scan() && lines.Err() == nil {
		if row := trimRow(lines.Bytes()); len(row) > 0 && !visit(row, lines.Offset, lines.Number) {
			return nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return badFile(file.Name, fmt.Errorf("line %d is longer than %d MiB", lines.Number+1, maxLine>>20))
	}
	return lines.Err()
}

// spreadsheetError is a cell that would pass for a comment at the start of a line.
var spreadsheetError = regexp.MustCompile(`^#([A-Z/0_]+[!?]|N/?[AV]\b|#+[,;\t])`)

// trimRow drops the empty cells at a line's end. It is empty for a comment.
func trimRow(line []byte) []byte {
	if isBare(line) {
		return line
	}
	line = bytes.TrimRight(bytes.TrimLeft(bytes.TrimPrefix(line, []byte(infile.ByteOrderMark)), " "), " \t,;")
	if len(line) == 0 || line[0] == '#' && !spreadsheetError.Match(line) {
		return nil
	}
	return line
}

func textLayout(store *reduce.Store, file int) (layout, error) {
	var firstRows [][]string
	first := part{File: file, Line: 1}
	err := scanRows(store, first, func(row []byte, offset int64, line int) bool {
		// The suffix closes a quote that is left open, and makes spaces the separator if there is no other.
		separator := delimited.GuessForNumbers(string(row) + `" 0`)
		if firstRows == nil || isHeader(firstRows[0]) {
			first.Offset, first.Line, first.Separator = offset, line, separator
		}
		firstRows = append(firstRows, delimited.Fields(string(row), separator))
		return len(firstRows) == 1
	})
	if err != nil {
		return layout{}, err
	}
	if err := checkFirstRows(firstRows, first.Line); err != nil {
		return layout{}, badFile(store.Files()[file].Name, err)
	}
	l := layout{Columns: len(firstRows[0]), Element: ndarray.Element{Kind: 'f', Size: 8}}
	if name := store.Files()[file].Name; isHeader(firstRows[0]) {
		l.header = header{name, firstRows[0]}
	} else if len(firstRows) > 1 && isScale(firstRows[0]) && !isScale(firstRows[1]) {
		l.warning = fmt.Sprintf("%s: line %d could be a header of numbers, but is taken for a row; "+
			"if it is a header, start it with #", name, first.Line)
	}
	l.Parts, err = cutText(store, first, max(1, partCells/l.Columns))
	return l, err
}

// cutText cuts a file, from its first part on, into parts of so many rows.
func cutText(store *reduce.Store, first part, rows int) ([]part, error) {
	var parts []part
	count := 0
	err := scanRows(store, first, func(_ []byte, offset int64, line int) bool {
		if count%rows == 0 {
			parts = append(parts, part{
				File: first.File, Offset: offset, First: first.First + count, Separator: first.Separator, Line: line,
			})
		}
		parts[len(parts)-1].Rows++
		count++
		return true
	})
	end := store.Files()[first.File].Size
	for i := range slices.Backward(parts) {
		parts[i].Size, end = end-parts[i].Offset, parts[i].Offset
	}
	return parts, err
}

// isBare reports whether a text starts and ends like a number, which spares the cost of trimming it.
func isBare(text []byte) bool {
	return len(text) > 0 && '-' <= min(text[0], text[len(text)-1]) && max(text[0], text[len(text)-1]) <= '9'
}

func parseCell(cell []byte) (float64, error) {
	if !isBare(cell) {
		cell = bytes.Trim(cell, ` "`)
	}
	if len(cell) <= delimited.ShortNumber && bytes.IndexByte(cell, 'e') < 0 { // any other would be scanned twice
		if value, plain := delimited.ParseNumber(cell, '.'); plain {
			return value, nil
		}
	}
	return strconv.ParseFloat(unsafe.String(unsafe.SliceData(cell), len(cell)), 64)
}

func parseText(b *Block, p part, text []byte) error {
	b.parsed = b.parsed[:0]
	lines := infile.NewScanner(bytes.NewReader(text))
	lines.Buffer(nil, maxLine)
	for lines.Number = p.Line - 1; lines.Scan(); {
		row, line, cells := trimRow(lines.Bytes()), lines.Number, 0
		if len(row) == 0 {
			continue
		}
		for cell := range bytes.SplitSeq(row, []byte{p.Separator}) { // no number holds a separator
			if len(cell) == 0 && p.Separator == ' ' {
				continue
			}
			value, err := parseCell(cell)
			if cells++; err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
				return fmt.Errorf("line %d, column %d is %.40q: every cell must be a finite number, such as -1234.5",
					line, cells, cell)
			}
			b.parsed = append(b.parsed, value)
		}
		if cells != b.Columns {
			return fmt.Errorf("line %d has %d cells, but the first row has %d", line, cells, b.Columns)
		}
	}
	if b.Float64 = b.parsed; len(b.parsed) != b.Rows*b.Columns {
		return errors.New("the file has changed during the run")
	}
	return nil
}
