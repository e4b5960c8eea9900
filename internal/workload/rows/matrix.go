package rows

import (
	"fmt"
	"math"
	"sort"

	"github.com/gridboost/gridboost/sched/reduce"
)

// Type is the form in which a matrix's numbers reach a Fold.
type Type int

// A file's numbers are given as the smallest of these types that holds them.
const (
	Uint8 Type = iota
	Float32
	Float64
)

// Size is the number of bytes in one number.
func (t Type) Size() int { return [...]int{1, 4, 8}[t] }

// Matrix is a table of numbers that is not held in memory. It is safe for concurrent use.
type Matrix struct {
	Rows, Columns int
	Type          Type
	// Name is that of the first file, and Hash stands for the content of all.
	Name, Hash string

	store   *reduce.Store
	layout  layout
	parquet *parquetCells
}

func newMatrix(store *reduce.Store, l layout) *Matrix {
	return &Matrix{
		Rows: l.rows(), Columns: l.Columns, Type: typeFor(l.Element),
		Name: store.Files()[0].Name, Hash: store.Fingerprint(), store: store, layout: l,
		parquet: new(parquetCells),
	}
}

// Row reads one row, counted from 0, and checks that it is finite.
func (m *Matrix) Row(row int) ([]float64, error) {
	if row < 0 || row >= m.Rows {
		return nil, fmt.Errorf("%s has no row %d", m.Name, row)
	}
	parts := m.layout.Parts
	i := sort.Search(len(parts), func(i int) bool { return parts[i].First+parts[i].Rows > row })
	p := parts[i]
	offset, size := p.Offset, p.Size
	if p.Parquet {
		p.First, p.Rows = row, 1
	} else if p.isArray() {
		size = int64(m.layout.rowBytes())
		offset += int64(row-p.First) * size
	}
	data := make([]byte, size, (size+63)&^63) // Go aligns a multiple of 64 bytes for any number
	if err := m.store.ReadAt(data, p.File, offset); err != nil {
		return nil, err
	}
	var b Block
	if err := m.decode(&b, p, offset, data); err != nil {
		return nil, err
	}
	values := make([]float64, m.Columns)
	b.Row(values, row-b.First)
	return values, b.Check()
}

// decode makes a block of data, which lies at an offset in the file of a part.
func (m *Matrix) decode(b *Block, p part, offset int64, data []byte) (err error) {
	size := m.layout.rowBytes()
	b.matrix, b.file, b.Columns = m, p.File, m.Columns
	b.First, b.Rows = p.First, p.Rows
	switch {
	case p.Parquet:
		err = m.readParquet(b)
	case p.Separator != 0:
		err = parseText(b, p, data)
	default:
		b.First, b.Rows = p.First+int((offset-p.Offset)/int64(size)), len(data)/size
		decodeElements(b, m.layout.Element, data)
	}
	if err != nil {
		return badFile(m.store.Files()[p.File].Name, err)
	}
	return nil
}

// Block is a run of rows. They follow each other in the one slice that suits the matrix's Type.
type Block struct {
	// Chunk is its number, and First that of its first row in the matrix.
	Chunk, First  int
	Rows, Columns int
	Uint8         []uint8
	Float32       []float32
	Float64       []float64

	matrix *Matrix
	file   int
	parsed []float64 // not Float64 itself, which may be left over as a view of a chunk
}

// Row converts one of the block's rows, counted from 0.
func (b *Block) Row(into []float64, row int) {
	from, to := row*b.Columns, (row+1)*b.Columns
	switch b.matrix.Type {
	case Uint8:
		widen(into, b.Uint8[from:to])
	case Float32:
		widen(into, b.Float32[from:to])
	case Float64:
		copy(into, b.Float64[from:to])
	}
}

func widen[T uint8 | float32](into []float64, from []T) {
	into = into[:len(from)]
	for i, v := range from {
		into[i] = float64(v)
	}
}

// Check returns a farm.InputError that places the block's first NaN or infinity, if there is one.
// A fold need only call it when its own results are not finite.
func (b *Block) Check() error {
	at, value := firstNotFinite(b.Float32)
	if at < 0 {
		at, value = firstNotFinite(b.Float64)
	}
	if at < 0 {
		return nil
	}
	start := b.matrix.layout.firstRow(b.file)
	return badFile(b.matrix.store.Files()[b.file].Name, fmt.Errorf(
		"row %d, column %d (counted from 1) is %v: every number must be finite",
		b.First-start+at/b.Columns+1, at%b.Columns+1, value))
}

func firstNotFinite[T float32 | float64](values []T) (int, float64) {
	for i, v := range values {
		if !(math.Abs(float64(v)) <= math.MaxFloat64) {
			return i, float64(v)
		}
	}
	return -1, 0
}
