package simd

import (
	"math"
	"unsafe"
)

// MaxTerms is the most rows that one Combination adds up.
const MaxTerms = 9

// Table holds rows of integers, one item for each example, and a scale for each example.
type Table struct {
	stride int
	wide   []int32
	narrow []uint16 // the low halves of wide: half the traffic for sums that span under 2^16
	Scales []float32
}

// TableBytes is the size of a Table.
func TableBytes(rows, examples int) int64 { return (6*int64(rows) + 4) * int64(Padded(examples)) }

// TableIn returns the table that lies in aligned memory of TableBytes.
func TableIn(memory []byte, rows, examples int) *Table {
	stride := Padded(examples)
	narrow, scales := 4*rows*stride, 6*rows*stride
	return &Table{
		stride, View[int32](memory[:narrow]), View[uint16](memory[narrow:scales]), View[float32](memory[scales:]),
	}
}

// Subset copies some examples to a new table.
func (t *Table) Subset(examples []int32) *Table {
	rows, items := len(t.wide)/t.stride, make([]int32, len(examples))
	subset := TableIn(make([]byte, TableBytes(rows, len(examples))), rows, len(examples))
	for row := range rows {
		for i, example := range examples {
			items[i] = t.wide[row*t.stride+int(example)]
		}
		subset.Set(row, 0, items)
	}
	for i, example := range examples {
		subset.Scales[i] = t.Scales[example]
	}
	return subset
}

// View reinterprets aligned memory that holds no pointers.
func View[T uint16 | int32 | uint32 | float32 | Vector | Sums](memory []byte) []T {
	var item T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), uintptr(len(memory))/unsafe.Sizeof(item))
}

// Set stores items in a row, from an example on.
func (t *Table) Set(row, example int, items []int32) {
	at := row*t.stride + example
	copy(t.wide[at:], items)
	narrow := t.narrow[at:][:len(items)]
	for i, item := range items {
		narrow[i] = uint16(item)
	}
}

// Combination is a weighted sum of rows that lies between Least and Most for every example.
type Combination struct {
	Terms       int
	Rows        [MaxTerms]int
	Factors     [MaxTerms]int32 // zero from Terms on
	Least, Most int32
}

// Located is a Combination with the places of its rows in one table.
type Located struct {
	table        *Table
	offsets      [MaxTerms]int // in bytes
	factors      [MaxTerms]int32
	least        int32
	narrow, many uint8 // These are 0 or 1.
}

// Locate finds the rows of a combination.
func (t *Table) Locate(c Combination) Located {
	l := Located{table: t, factors: c.Factors, least: c.Least}
	l.narrow, l.many = uint8(one(c.Most-c.Least <= math.MaxUint16)), uint8(one(c.Terms > 6))
	for k, row := range c.Rows[:c.Terms] {
		_ = t.wide[(row+1)*t.stride-1]
		l.offsets[k] = row * t.stride * 4 >> l.narrow
	}
	return l
}

// Combine sets dst[i] to the combination for example from+i, as a float32, times that example's scale.
// Both from and len(dst) are multiples of Block.
func (isa ISA) Combine(dst []float32, l *Located, from int) {
	t := l.table
	scales, rows := t.Scales[from:][:len(dst)], unsafe.Pointer(&t.wide[from])
	if isa.asm == nil {
		combineGo(dst, l, scales, from)
		return
	}
	if l.narrow == 1 {
		rows = unsafe.Pointer(&t.narrow[from])
	}
	combine := isa.asm.combine[l.narrow][l.many]
	combine(&dst[0], &scales[0], len(dst), (*byte)(rows), hidden(&l.offsets), hidden(&l.factors), l.least)
}

func combineGo(dst []float32, l *Located, scale []float32, from int) {
	var buffer [512]int32
	for start := 0; start < len(dst); start += len(buffer) {
		sums := buffer[:min(len(buffer), len(dst)-start)]
		clear(sums)
		row := func(k int) []int32 { return l.table.wide[l.offsets[k]<<l.narrow/4+from+start:] }
		for k := 0; k < 6+3*int(l.many); k += 3 {
			x, y, z := row(k)[:len(sums)], row(k + 1)[:len(sums)], row(k + 2)[:len(sums)]
			fx, fy, fz := l.factors[k], l.factors[k+1], l.factors[k+2]
			for i := range sums {
				sums[i] += fx*x[i] + fy*y[i] + fz*z[i]
			}
		}
		for i, sum := range sums {
			dst[start+i] = float32(sum) * scale[start+i]
		}
	}
}
