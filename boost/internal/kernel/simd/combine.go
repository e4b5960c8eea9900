package simd

import (
	"math"
	"unsafe"
)

// MaxTerms is the most rows that one Combination adds up.
const MaxTerms = 9

// Table holds rows of integers, one item for each example.
type Table struct {
	stride int
	wide   []int32
	narrow []uint16 // the low halves of wide: half the traffic for sums that span under 2^16
}

// TableBytes is the size of a Table.
func TableBytes(rows, examples int) int64 { return 6 * int64(rows) * int64(Padded(examples)) }

// TableIn returns the table that lies in aligned memory of TableBytes.
func TableIn(memory []byte, rows, examples int) *Table {
	stride := Padded(examples)
	return &Table{stride, View[int32](memory[:4*rows*stride]), View[uint16](memory[4*rows*stride:])}
}

// View reinterprets aligned memory that holds no pointers.
func View[T uint16 | int32 | uint32 | float32 | Vector | Words | Sums | Edges](memory []byte) []T {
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

// Combine sets dst[i] = float32(c for example from+i) * scale[from+i].
// Both from and len(dst) are multiples of Block.
func (isa ISA) Combine(dst []float32, t *Table, c *Combination, scale []float32, from int) {
	scale = scale[from:][:len(dst)]
	if isa.asm == nil {
		combineGo(dst, t, c, scale, from)
		return
	}
	narrow, many, size, table := 0, 0, 4, unsafe.Pointer(&t.wide[0])
	if c.Most-c.Least <= math.MaxUint16 {
		narrow, size, table = 1, 2, unsafe.Pointer(&t.narrow[0])
	}
	if c.Terms > 6 {
		many = 1
	}
	var offsets [MaxTerms]int
	for k := range offsets {
		at := c.Rows[max(0, min(k, c.Terms-1))]*t.stride + from // spare terms reread a row that is in the cache
		_ = t.wide[at+len(dst)-1]
		offsets[k] = at * size
	}
	combine := isa.asm.combine[narrow][many]
	combine(&dst[0], &scale[0], len(dst), (*byte)(table), hidden(&offsets), hidden(&c.Factors), c.Least)
}

func combineGo(dst []float32, t *Table, c *Combination, scale []float32, from int) {
	var buffer [512]int32
	for start := 0; start < len(dst); start += len(buffer) {
		sums := buffer[:min(len(buffer), len(dst)-start)]
		clear(sums)
		row := func(k int) []int32 { return t.wide[c.Rows[k]*t.stride+from+start:] }
		for k := 0; k < c.Terms; k += 3 {
			x, y, z := row(k)[:len(sums)], row(k + 1)[:len(sums)], row(k + 2)[:len(sums)]
			fx, fy, fz := c.Factors[k], c.Factors[k+1], c.Factors[k+2]
			for i := range sums {
				sums[i] += fx*x[i] + fy*y[i] + fz*z[i]
			}
		}
		for i, sum := range sums {
			dst[start+i] = float32(sum) * scale[start+i]
		}
	}
}
