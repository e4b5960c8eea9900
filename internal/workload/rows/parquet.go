package rows

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/input/parquet"
	"github.com/gridboost/gridboost/internal/sys/floatbytes"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/reduce"
)

// openParquet returns a file without pandas' index, and refuses it unless all other columns are numbers.
func openParquet(store *reduce.Store, number int) (*parquet.File, error) {
	f, err := parquet.Open(storedFile{store, number}, store.Files()[number].Size)
	if err != nil {
		return nil, err
	}
	f.Columns = slices.DeleteFunc(f.Columns, func(c *parquet.Column) bool { return c.Index })
	for _, c := range f.Columns {
		if c.Unreadable != nil {
			return nil, fmt.Errorf("column %.60q cannot be read, as %w", c.Name, c.Unreadable)
		} else if !c.Numeric() {
			return nil, fmt.Errorf("column %.60q does not hold numbers; remove it, or make it pandas' index", c.Name)
		}
	}
	if len(f.Columns) == 0 {
		return nil, errors.New("it has no columns")
	}
	return f, nil
}

func parquetLayout(store *reduce.Store, number int) (layout, error) {
	f, err := openParquet(store, number)
	if err != nil {
		return layout{}, err
	}
	l := layout{Columns: len(f.Columns), Element: ndarray.Element{Kind: 'f', Size: 8}}
	l.header.file = store.Files()[number].Name
	for _, c := range f.Columns {
		l.header.names = append(l.header.names, c.Name)
	}
	l.Parts = cutParquet(part{File: number, Rows: f.Rows}, max(1, f.Rows))
	return l, nil
}

// cutParquet cuts a whole file into parts of so many rows. Rows do not lie together in the file, so the extent of a
// part is only the file's first byte, and a parquetFile finds the rows.
func cutParquet(whole part, rows int) (parts []part) {
	for first := 0; first < whole.Rows; first += rows {
		parts = append(parts, part{
			File: whole.File, Size: 1, First: whole.First + first, Rows: min(rows, whole.Rows-first), Parquet: true,
		})
	}
	return parts
}

// parquetFile gives the rows of a Parquet file. A row group is far larger than a chunk, and is stored by columns. So it
// is unpacked into a temporary file when it is first needed, and this and later passes read their chunks from there.
type parquetFile struct {
	*parquet.File
	unpacked []bool // by row group
}

// parquetCells holds a matrix's Parquet files. Its temporary file has room for every cell: the row groups follow each
// other, each with its columns one after the other. The garbage collector closes that file.
type parquetCells struct {
	mutex   sync.Mutex // It guards the rest, but not the reading of row groups that have been unpacked.
	files   map[int]*parquetFile
	scratch *os.File
}

// readParquet fills a block, whose First and Rows are set.
func (m *Matrix) readParquet(b *Block) error {
	start := m.layout.firstRow(b.file)
	f, err := m.parquet.open(m.store, b.file)
	if err != nil {
		return err
	}
	b.parsed = slices.Grow(b.parsed[:0], b.Rows*(b.Columns+1))[:b.Rows*(b.Columns+1)]
	b.Float64 = b.parsed[:b.Rows*b.Columns]
	for group, rows := range f.Groups {
		if from, to := max(b.First, start), min(b.First+b.Rows, start+rows); from < to {
			if err := m.parquet.unpack(f, group, start*b.Columns); err != nil {
				return err
			}
			column := b.parsed[len(b.Float64):][:to-from]
			for j := range b.Columns {
				at := start*b.Columns + j*rows + from - start
				if _, err := m.parquet.scratch.ReadAt(floatbytes.Of(column), 8*int64(at)); err != nil {
					return safefile.ScratchError(err)
				}
				for i, value := range column {
					b.Float64[(from-b.First+i)*b.Columns+j] = value
				}
			}
		}
		start += rows
	}
	return nil
}

func (p *parquetCells) open(store *reduce.Store, number int) (_ *parquetFile, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.scratch == nil {
		if p.scratch, err = safefile.Scratch(); err != nil {
			return nil, err
		}
		p.files = map[int]*parquetFile{}
	}
	if p.files[number] == nil {
		f, err := openParquet(store, number)
		if err != nil {
			return nil, err
		}
		p.files[number] = &parquetFile{f, make([]bool, len(f.Groups))}
	}
	return p.files[number], nil
}

// unpack writes a row group to the temporary file from a cell on, unless it is there.
func (p *parquetCells) unpack(f *parquetFile, group, cell int) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if f.unpacked[group] {
		return nil
	}
	values := make([]float64, f.Groups[group])
	for j, c := range f.Columns {
		if err := f.Numbers(c, group, values); err != nil {
			return fmt.Errorf("column %.60q: %w", c.Name, err)
		}
		if _, err := p.scratch.WriteAt(floatbytes.Of(values), 8*int64(cell+j*len(values))); err != nil {
			return safefile.ScratchError(err)
		}
	}
	f.unpacked[group] = true
	return nil
}
