package tabular

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// widestGap is the longest run of empty rows or columns that is taken to lie within a table.
const widestGap = 255

var cellEscapes = strings.NewReplacer(`"`, `""`, "\r\n", " ", "\n", " ", "\r", " ", "\x00", "")

// sheetAsText goes through a sheet once, and a second time if it has far-off cells or text with decimal commas.
func (l *loader) sheetAsText(book *excelize.File, name string, limit int64) (*textFile, error) {
	w := &worksheet{book: book, name: name, limit: limit, commas: l.dialect.decimal == ','}
	tabbed, err := w.write(func(row int, cells []string) ([]string, error) { w.survey(row, cells); return cells, nil })
	if err == nil && (w.findGaps() || w.commas) {
		tabbed, err = w.write(w.tidy)
	}
	if err != nil {
		return nil, err
	}
	if w.strays != nil {
		l.warn("left out for lying alone, far from the table: the cells %s", list(w.strays))
	}
	text, err := measure(infile.FromBytes(tabbed))
	if err == nil {
		text.workbook, text.filledLines = true, len(w.rows)
	}
	return text, err
}

// worksheet is a sheet on its way to text.
type worksheet struct {
	book  *excelize.File
	name  string
	limit int64

	rows, columns []strip // those that have cells, in order
	commas        bool    // whether some text may be a number with a decimal comma
	kept          []int   // the columns that the text gets, from 0
	strayRows     []int
	strays        []string // the names of the cells that are left out
}

// strip is a row or a column, with the number of cells that it has.
type strip struct{ number, cells int }

// write gives a line to each row, with the cells that edit returns for it.
func (w *worksheet) write(edit func(row int, cells []string) ([]string, error)) ([]byte, error) {
	var tabbed bytes.Buffer
	var failure error
	line := 1
	err := eachRow(w.book, w.name, func(row int, cells []string) bool {
		if len(cells) > 0 {
			cells, failure = edit(row, cells)
		}
		for ; len(cells) > 0 && line < row; line++ {
			tabbed.WriteByte('\n')
		}
		for j, cell := range cells {
			if j > 0 {
				tabbed.WriteByte('\t')
			}
			if strings.ContainsAny(cell, "\"\t\r\n\x00") {
				cell = `"` + cellEscapes.Replace(cell) + `"`
			}
			tabbed.WriteString(cell)
		}
		return failure == nil && int64(tabbed.Len()) <= w.limit
	})
	if err = cmp.Or(err, failure); err != nil {
		return nil, fmt.Errorf("sheet %q is damaged (%w)", w.name, err)
	} else if int64(tabbed.Len()) > w.limit {
		return nil, errBomb
	}
	return tabbed.Bytes(), nil
}

func (w *worksheet) survey(row int, cells []string) {
	for j := len(w.columns); j < len(cells); j++ {
		w.columns = append(w.columns, strip{number: j})
	}
	for j, cell := range cells {
		if cell == "" {
			continue
		}
		w.columns[j].cells++
		if !w.commas && (strings.Contains(cell, ",") || strings.Contains(cell, ".") && !isStoredNumber(cell)) {
			_, w.commas = parseFormatted(cleanText([]byte(cell)), ',')
		}
	}
	if filled := countFilled(cells); filled > 0 {
		w.rows = append(w.rows, strip{row, filled})
	}
}

func isStoredNumber(cell string) bool {
	_, ok := delimited.ParseNumber([]byte(cell), '.')
	return ok
}

// findGaps chooses the rows and columns to leave out, and reports whether there are any.
// Narrow gaps between columns stay, as a table without a header has its columns named by their place.
func (w *worksheet) findGaps() bool {
	width, next := len(w.columns), 0
	w.columns = slices.DeleteFunc(w.columns, func(s strip) bool { return s.cells == 0 })
	for j, column := range w.columns {
		if isStray(w.columns, j) {
			continue
		}
		if column.number-next > widestGap {
			next = column.number
		}
		for ; next <= column.number; next++ {
			w.kept = append(w.kept, next)
		}
	}
	for i, row := range w.rows {
		if isStray(w.rows, i) {
			w.strayRows = append(w.strayRows, row.number)
		}
	}
	return len(w.kept) < width || w.strayRows != nil
}

// isStray reports whether a row or a column after the first has one cell, and wide gaps on both sides.
func isStray(all []strip, i int) bool {
	gapBefore := func(i int) bool { return i == len(all) || all[i].number-all[i-1].number-1 > widestGap }
	return i > 0 && all[i].cells == 1 && gapBefore(i) && gapBefore(i+1)
}

// tidy leaves out stray cells and wide gaps. It pads text that looks like a stored number, for textParser.parse.
func (w *worksheet) tidy(row int, cells []string) (tidied []string, err error) {
	_, strayRow := slices.BinarySearch(w.strayRows, row)
	for j, cell := range cells {
		kept := !strayRow && len(tidied) < len(w.kept) && w.kept[len(tidied)] == j
		doubtful := kept && w.commas && strings.Contains(cell, ".") && isStoredNumber(cell)
		if doubtful || !kept && cell != "" {
			name, err := excelize.CoordinatesToCellName(j+1, row)
			if err != nil {
				return nil, err
			}
			if !kept {
				w.strays = append(w.strays, name)
			} else if kind, err := w.book.GetCellType(w.name, name); err != nil {
				return nil, err
			} else if kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber {
				cell += " "
			}
		}
		if kept {
			tidied = append(tidied, cell)
		}
	}
	for len(tidied) > 0 && tidied[len(tidied)-1] == "" {
		tidied = tidied[:len(tidied)-1]
	}
	return tidied, nil
}
