// Package nearest holds the inner loops of k-means. This file defines their results, which the
// vector code of vectors.go repeats bit for bit.
package nearest

//go:generate go run -C ../../../sys/_gen . nearest avx2
//go:generate go run -C ../../../sys/_gen . nearest avx512

import (
	"fmt"
	"math"
	"runtime"
)

// Value is a type in which rows are stored.
type Value interface{ float64 | float32 | uint8 }

// BlockRows is the most rows that a Finder takes at once.
const BlockRows = 24

// ISA is an instruction set. Each needs those before it.
type ISA int

// AVX2 includes FMA, and AVX512 includes VNNI.
const (
	Go ISA = iota
	AVX2
	AVX512
)

// ParseISA takes auto, avx512, avx2, neon or go. There is no code for NEON, so that runs plain Go.
func ParseISA(name string) (ISA, error) {
	if name == "auto" || name == "" || name == "neon" && runtime.GOARCH == "arm64" {
		return widest(), nil
	}
	if isa, known := map[string]ISA{"go": Go, "avx2": AVX2, "avx512": AVX512}[name]; known && isa <= widest() {
		return isa, nil
	}
	return Go, fmt.Errorf("instruction set %q is not available on this processor: choose auto or go", name)
}

// Table has a line of values for each cluster.
type Table struct {
	lines, columns int
	stride         int // A line is padded to a multiple of 8 with values that mean nothing.
	values         []float64
}

// NewTable returns a table of zeros.
func NewTable(lines, columns int) *Table {
	stride := (columns + 7) &^ 7
	return &Table{lines, columns, stride, make([]float64, lines*stride)}
}

// TableOf copies values, which hold one line after another.
func TableOf(values []float64, columns int) *Table {
	t := NewTable(len(values)/columns, columns)
	for i := range t.lines {
		copy(t.Line(i), values[i*columns:])
	}
	return t
}

// Line returns a part of the table.
func (t *Table) Line(i int) []float64 { return t.values[i*t.stride:][:t.columns] }

// Clear sets all values to zero.
func (t *Table) Clear() { clear(t.values) }

// Centres are prepared once for all the threads that search them.
type Centres struct {
	table  *Table
	origin []float64
	isa    ISA
	screen *screen // It is nil if every distance must be measured.
}

// Prepare copies the centres. The origin is a point amid the rows, whose values a row could hold.
func Prepare(centres, origin []float64, isa ISA) *Centres {
	columns := len(origin)
	c := &Centres{table: TableOf(centres, columns), origin: TableOf(origin, columns).values, isa: isa}
	if isa != Go {
		c.screen = newScreen(c.table, origin)
	}
	return c
}

// Finder works on a block of rows at a time, for one thread. Each method overwrites its last result.
type Finder[T Value] struct {
	*Centres
	rows      []T
	n         int
	labels    [BlockRows]int32
	distances [BlockRows]float64
	fast      *workspace[T] // It is nil for plain Go.
}

// NewFinder returns a Finder that has no rows yet.
func NewFinder[T Value](c *Centres) *Finder[T] {
	f := &Finder[T]{Centres: c}
	if c.isa != Go {
		f.fast = newWorkspace[T](c.table, c.isa)
	}
	return f
}

// Take makes up to BlockRows of the rows the block, and returns the others.
func (f *Finder[T]) Take(rows []T) (rest []T) {
	columns := f.table.columns
	if f.rows, f.n = rows, BlockRows; len(rows) < BlockRows*columns {
		f.n = len(rows) / columns
	}
	if f.fast != nil {
		f.rows = f.fast.padded(rows)
	}
	return rows[f.n*columns:]
}

func (f *Finder[T]) row(i int) []T { return f.rows[i*f.table.columns:][:f.table.columns] }

// Assign labels each row with its nearest centre, the first of them in a tie.
// It returns nil if a row has no finite distance from any.
func (f *Finder[T]) Assign() []int32 {
	if f.screen != nil {
		return f.assignScreened()
	}
	for i := range f.n {
		least := math.Inf(1)
		for c := range f.table.lines {
			if d := Distance(f.row(i), f.table.Line(c)); d < least {
				least, f.labels[i] = d, int32(c)
			}
		}
		if least > math.MaxFloat64 {
			return nil
		}
	}
	return f.labels[:f.n]
}

// AddTo adds each row, less the origin, to the line of its label. The table has the centres' shape.
func (f *Finder[T]) AddTo(sums *Table) {
	if f.fast != nil {
		_ = sums.values[len(f.table.values)-1]
		f.fast.add(&sums.values[0], f.table.stride, &f.rows[0], &f.labels[0], f.n, f.table.columns, &f.origin[0])
		return
	}
	for i, label := range f.labels[:f.n] {
		sum := sums.Line(int(label))
		for j, v := range f.row(i) {
			sum[j] += float64(v) - f.origin[j]
		}
	}
}

// Distances returns each row's Distance from the centre of its label, which is 0 until Assign is called.
func (f *Finder[T]) Distances() []float64 {
	if t := f.table; f.fast != nil {
		f.fast.measure(&f.distances[0], &t.values[0], t.stride, &f.rows[0], &f.labels[0], f.n, t.columns, &f.fast.last)
		return f.distances[:f.n]
	}
	for i, label := range f.labels[:f.n] {
		f.distances[i] = Distance(f.row(i), f.table.Line(int(label)))
	}
	return f.distances[:f.n]
}

// Distance is the squared distance, added up in the order of two vectors of four.
func Distance[T Value](row []T, centre []float64) float64 {
	var p [8]float64
	for j, v := range row {
		d := float64(v) - centre[j]
		p[j&7] += float64(d * d) // The conversion forbids a fused multiply-add.
	}
	return ((p[0] + p[4]) + (p[2] + p[6])) + ((p[1] + p[5]) + (p[3] + p[7]))
}
