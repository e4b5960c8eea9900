package rows

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"sort"

	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/input/parquet"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/reduce"
)

const (
	// maxColumns keeps a row well within a chunk.
	maxColumns = 1 << 24
	// headBytes holds the longest header.
	headBytes = 1<<16 + 16
)

// layout says where in the files the rows are.
type layout struct {
	Columns int
	Element ndarray.Element
	Parts   []part

	// The rest is known only on rank 0.
	header  header
	warning string
}

// part is a run of rows in a file, and an extent of the index.
type part struct {
	File         int
	Offset, Size int64
	// First is its first row in the matrix.
	First, Rows int
	// Separator is 0 for an array. A part of a text is always read whole, and begins at Line.
	Separator byte
	Line      int
	// Parquet says that the part is always read whole, through Matrix.readParquet.
	Parquet bool
}

func (p part) isArray() bool { return p.Separator == 0 && !p.Parquet }

// firstRow returns the number in the matrix of a file's first row.
func (l layout) firstRow(file int) int {
	return l.Parts[sort.Search(len(l.Parts), func(i int) bool { return l.Parts[i].File >= file })].First
}

func (l layout) rowBytes() int { return l.Columns * l.Element.Size }

func (l layout) rows() int {
	if len(l.Parts) == 0 {
		return 0
	}
	last := l.Parts[len(l.Parts)-1]
	return last.First + last.Rows
}

// index cuts the rows into chunks. A text is cut again, at the same rows as an array would be.
func (l *layout) index(store *reduce.Store, chunkRows int) ([]reduce.Extent, error) {
	var parts []part
	for i, p := range l.Parts {
		switch {
		case p.Parquet:
			parts = append(parts, cutParquet(p, chunkRows)...)
		case p.Separator == 0:
			parts = append(parts, p)
		case i == 0 || l.Parts[i-1].File != p.File:
			cut, err := cutText(store, p, chunkRows)
			if err != nil {
				return nil, err
			}
			parts = append(parts, cut...)
		}
	}
	l.Parts = parts
	extents := make([]reduce.Extent, len(parts))
	for i, p := range parts {
		extents[i] = reduce.Extent{File: p.File, Offset: p.Offset, Size: p.Size, ChunkSize: int(p.Size)}
		if p.isArray() {
			extents[i].ChunkSize = min(chunkRows, p.Rows) * l.rowBytes()
		}
	}
	return extents, nil
}

func badFile(name string, err error) error {
	return farm.InputError{Err: fmt.Errorf("%s: %w", name, err)}
}

// readLayout puts the files' rows one after the other.
func readLayout(store *reduce.Store) (layout, error) {
	var all layout
	files := store.Files()
	for i, file := range files {
		l, err := readFileLayout(store, i)
		switch {
		case err != nil:
			return all, err
		case i == 0:
			all.Columns, all.Element = l.Columns, l.Element
		case l.Columns != all.Columns || l.Element != all.Element:
			return all, badFile(file.Name, fmt.Errorf("it has %d columns of %v, but %s has %d of %v",
				l.Columns, l.Element, files[0].Name, all.Columns, all.Element))
		}
		if err := all.header.check(l.header); err != nil {
			return all, err
		}
		if all.header.names == nil {
			all.header = l.header
		}
		all.warning = cmp.Or(all.warning, l.warning)
		before := all.rows()
		for _, p := range l.Parts {
			p.File, p.First = i, p.First+before
			all.Parts = append(all.Parts, p)
		}
	}
	if all.rows() == 0 {
		return all, badFile(files[0].Name, errors.New("it has no rows"))
	}
	return all, nil
}

func readFileLayout(store *reduce.Store, number int) (layout, error) {
	file := store.Files()[number]
	head := make([]byte, min(file.Size, headBytes))
	if err := store.ReadAt(head, number, 0); err != nil {
		return layout{}, err
	}
	header, err := ndarray.ReadHeader(bufio.NewReader(bytes.NewReader(head)))
	var l layout
	switch {
	case parquet.HasMagic(head):
		l, err = parquetLayout(store, number)
	case errors.Is(err, ndarray.ErrShortHeader):
		err = errors.New("it is cut short within its header")
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		err = errors.New("it is compressed, so it cannot be read in chunks; unpack it with gunzip")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		err = errors.New("it is a zip archive, such as .npz or .xlsx; save one array as .npy, or one sheet as CSV")
	case errors.Is(err, ndarray.ErrFormat) && bytes.IndexByte(head, 0) >= 0:
		err = errors.New("it is not NumPy, IDX, Parquet or UTF-8 text")
	case errors.Is(err, ndarray.ErrFormat):
		return textLayout(store, number)
	case err == nil:
		l, err = arrayLayout(header, file.Size)
	}
	if err != nil {
		return l, badFile(file.Name, err)
	}
	return l, nil
}

func arrayLayout(h *ndarray.Header, fileSize int64) (layout, error) {
	l := layout{Columns: 1, Element: h.Element}
	if h.Element.IsText() {
		return l, errors.New("the array holds strings; save it after .astype(float)")
	}
	if len(h.Shape) == 0 {
		return l, errors.New("the array is a single number, not rows")
	}
	for _, length := range h.Shape[1:] {
		if length == 0 || length > maxColumns/l.Columns {
			return l, fmt.Errorf("the array has the shape %v, but a row must have 1 to %d columns", h.Shape, maxColumns)
		}
		l.Columns *= length
	}
	if h.Fortran && l.Columns > 1 {
		return l, errors.New("the array is stored by columns (Fortran order), so its rows cannot be streamed; " +
			"save it with np.save(path, np.ascontiguousarray(x))")
	}
	rows, size, rowBytes := h.Shape[0], fileSize-int64(h.Offset), int64(l.rowBytes())
	switch {
	case size/rowBytes < int64(rows):
		return l, fmt.Errorf("it is cut short: the header promises %d rows, but there are %d", rows, size/rowBytes)
	case size > int64(rows)*rowBytes:
		return l, fmt.Errorf("%d bytes follow the array's %d rows; a file must hold one array",
			size-int64(rows)*rowBytes, rows)
	case rows > 0:
		l.Parts = []part{{Offset: int64(h.Offset), Size: size, Rows: rows}}
	}
	return l, nil
}
