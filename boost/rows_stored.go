package boost

import (
	"errors"
	"io"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/tablepool"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/sys/floatbytes"
)

// checkStored is Table.Check for cells that are not in memory. It reads only the columns of categories.
func (r *Rows) checkStored() error {
	if r.Table.Cells != nil {
		return errors.New("the rows have both stored cells and cells in their table")
	}
	if err := (&table.Table{Columns: r.Table.Columns}).Check(); err != nil {
		return err
	}
	var buffer []float64
	for j, column := range r.Table.Columns {
		if column.Categories == nil {
			continue
		}
		cells, err := r.cells().Column(j, &buffer)
		if err == nil {
			err = (&table.Table{Columns: []table.Column{column}, Rows: len(cells), Cells: cells}).Check()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// storedSubset is the Stored of some of a table's rows.
type storedSubset struct {
	whole tablepool.Cells
	rows  []int
}

// ReadAt implements io.ReaderAt, column by column.
func (s storedSubset) ReadAt(p []byte, offset int64) (n int, err error) {
	var buffer, chosen []float64
	height := int64(len(s.rows))
	for n < len(p) {
		at := offset + int64(n)
		if at >= 8*height*int64(len(s.whole.Table.Columns)) {
			return n, io.EOF
		}
		column, skipped := at/8/height, int(at%8)
		rows := s.rows[at/8%height:]
		rows = rows[:min(len(rows), (skipped+len(p)-n+7)/8)]
		first, last := slices.Min(rows), slices.Max(rows)
		cells, err := s.whole.Read(column*int64(s.whole.Table.Rows)+int64(first), last+1-first, &buffer)
		if err != nil {
			return n, err
		}
		chosen = chosen[:0]
		for _, row := range rows {
			chosen = append(chosen, cells[row-first])
		}
		n += copy(p[n:], floatbytes.Of(chosen)[skipped:])
	}
	return n, nil
}
