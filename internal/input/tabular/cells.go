package tabular

import (
	"fmt"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// cellStore holds a sheet's cells, in memory or in a file. It is filled either by rows or by columns, then read, and
// at last turned into a table in place. After a failure it holds zeros, and err gives the cause.
type cellStore interface {
	// putRows stores whole rows, which follow each other in block.
	putRows(first int, block []float64)
	putColumn(j int, values []float64)
	// column returns the first rows of a column. They, and changes to them, last until another column is asked for.
	column(j, rows int) []float64
	// keep adds a column to the table. It may overwrite the sheet's columns up to the last one that was asked for.
	keep(values []float64)
	// finish gives the kept columns to r.
	finish(r *boost.Rows)
	err() error
	close()
}

// uncheckedBytes is the memory that is taken without asking whether there is room.
const uncheckedBytes = 64 << 20

// mostInMemory is the size above which the cells go to a file.
func (src *Source) mostInMemory() int64 { return src.Memory / 4 }

// newCells makes room for at most so many rows and columns. It also returns how many cells to store at a time.
func (l *loader) newCells(rows, columns int) (store cellStore, block int, err error) {
	const rowBytes, columnBytes, cachedBlock, largestBlock = 80, 200, 1 << 15, 1 << 21
	size, besides := 8*float64(rows)*float64(columns), columnBytes*float64(columns)+rowBytes*float64(rows)
	tooLarge := l.Memory > 0 && size > float64(l.mostInMemory())
	if tooLarge || l.Memory > 0 && l.ForWorkers && size > uncheckedBytes {
		if err := checkMemory(rows, columns, besides); err != nil {
			return nil, 0, err
		}
		block = int(min(l.Memory/32/8, largestBlock))
		if store, err = newFileCells(rows, columns, block); err == nil || tooLarge {
			return store, block, err
		}
		l.warn("the table stays in memory: %v", err)
	}
	if err := checkMemory(rows, columns, size+besides); err != nil {
		return nil, 0, err
	}
	return &memoryCells{cells: make([]float64, rows*columns), stride: rows, width: columns}, cachedBlock, nil
}

func checkMemory(rows, columns int, need float64) error {
	const addressable = 1 << 44
	if need <= uncheckedBytes {
		return nil
	}
	if room := host.Probe().Memory; room > 0 && need > float64(room) || need > addressable {
		return fmt.Errorf("%d rows of %d columns need %.1f GiB of memory, and %v is free",
			rows, columns, need/(1<<30), host.Bytes(room))
	}
	return nil
}

// memoryCells is the cellStore of a table that fits.
type memoryCells struct {
	cells         []float64 // column by column, stride apart
	stride, width int
	kept          int // the number of cells that belong to the table
}

func (m *memoryCells) putRows(first int, block []float64) {
	rows, width := len(block)/m.width, m.width
	for j := range width {
		to := m.cells[j*m.stride+first:][:rows]
		for i := range to {
			to[i] = block[i*width+j]
		}
	}
}

func (m *memoryCells) putColumn(j int, values []float64) { copy(m.cells[j*m.stride:], values) }
func (m *memoryCells) column(j, rows int) []float64      { return m.cells[j*m.stride:][:rows] }
func (m *memoryCells) keep(values []float64)             { m.kept += copy(m.cells[m.kept:], values) }
func (m *memoryCells) finish(r *boost.Rows)              { r.Table.Cells = m.cells[:m.kept] }
func (m *memoryCells) err() error                        { return nil }
func (m *memoryCells) close()                            {}

// rowWriter stores rows a block at a time, so that it writes whole cache lines of each column, or long runs of a file.
type rowWriter struct {
	sheet *sheet
	block []float64
	held  int
}

func newRowWriter(s *sheet) *rowWriter {
	const fewestRows = 8
	width := len(s.columns)
	return &rowWriter{sheet: s, block: make([]float64, width*min(s.mostRows, max(fewestRows, s.block/width)))}
}

// next adds a row, for the caller to fill.
func (w *rowWriter) next() []float64 {
	width := len(w.sheet.columns)
	if w.held*width == len(w.block) {
		w.flush()
	}
	w.held++
	w.sheet.rows++
	return w.block[(w.held-1)*width:][:width]
}

func (w *rowWriter) flush() {
	w.sheet.cells.putRows(w.sheet.rows-w.held, w.block[:w.held*len(w.sheet.columns)])
	w.held = 0
}
