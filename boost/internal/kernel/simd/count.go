package simd

import (
	"math"
	"slices"
	"unsafe"
)

const (
	// RowBlock is the multiple to which lists of rows are padded.
	RowBlock = 16
	// Lookahead is how many rows Count reads past its list, to fetch them early.
	Lookahead = 4 * RowBlock
	// RowUnits converts an example's number to the form that Count takes.
	RowUnits = Planes * 4 * Lanes / 8
	// Levels is the number of bits in a counter.
	Levels = 32
)

// Counters count, for each feature of a tile, how often each product of its code's bits was 1.
// They are bit-sliced: products[c-1][l] holds bit l of the counts for the planes named by c's bits.
// Those 15 products determine the histogram of codes, and cost less to form than its 16 masks.
type Counters struct {
	products [Bins - 1]counter
	carries  [12]Vector
}

// counter is Levels bit-sliced vectors. The spare levels take overflow and stagger the cache sets.
type counter [Levels + 7]Vector

var minusOne = func() (c counter) {
	for level := range c {
		c[level] = Vector(slices.Repeat([]uint32{math.MaxUint32}, Lanes))
	}
	return c
}()

func (c *counter) setMinusOne(lowest int) {
	clear(c[:lowest])
	copy(c[lowest:Levels], minusOne[:])
}

func (c *counter) invert(lowest int) {
	for level := lowest; level < Levels; level++ {
		w := words(&c[level])
		w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7] = ^w[0], ^w[1], ^w[2], ^w[3], ^w[4], ^w[5], ^w[6], ^w[7]
	}
}

// SetMinusOne sets each count to -1, with its lowest bit at the given level.
func (c *Counters) SetMinusOne(lowest int) {
	for p := range c.products {
		c.products[p].setMinusOne(lowest)
	}
}

// Invert turns each count x, whose lowest bit is at the given level, into -x-1.
func (c *Counters) Invert(lowest int) {
	for p := range c.products {
		c.products[p].invert(lowest)
	}
}

func words(v *Vector) *[Lanes / 2]uint64 { return (*[Lanes / 2]uint64)(unsafe.Pointer(v)) }

// Count adds 2^level for each listed row of codes, where a row is the Planes vectors of an example.
// The list is a multiple of RowBlock long, and has capacity for Lookahead more rows.
func (isa ISA) Count(c *Counters, level int, codes []Vector, rows []uint32) {
	if isa.asm == nil {
		for ; len(rows) > 0; rows = rows[RowBlock:] {
			c.countBlock(level, codes, rows[:RowBlock])
		}
		return
	}
	_ = rows[:len(rows)+Lookahead]
	// The assembly always carries into a seventh level; past the top, that is a spare one.
	upper := max(Levels-level-6, 1)
	_ = c.products[0][level+5+upper]
	for at := 0; at < len(rows); at += Lookahead {
		blocks := min(len(rows)-at, Lookahead) / RowBlock
		isa.asm.count(&c.products[0][level], &c.carries[0], upper, &codes[0], &rows[at], blocks)
	}
}

func fullAdd(sum, a, b uint64) (newSum, carry uint64) {
	differ := a ^ b
	return sum ^ differ, a&b | sum&differ
}

func (c *Counters) countBlock(level int, codes []Vector, rows []uint32) {
	for word := range Lanes / 2 {
		var in [Bins][RowBlock]uint64
		for i, row := range rows[:RowBlock] {
			planes := codes[row/RowUnits*Planes:][:Planes]
			w, x := words(&planes[0])[word], words(&planes[1])[word]
			y, z := words(&planes[2])[word], words(&planes[3])[word]
			wx, yz := w&x, y&z
			in[1][i], in[2][i], in[3][i] = w, x, wx
			in[4][i], in[5][i], in[6][i], in[7][i] = y, y&w, y&x, y&wx
			in[8][i], in[9][i], in[10][i], in[11][i] = z, z&w, z&x, z&wx
			in[12][i], in[13][i], in[14][i], in[15][i] = yz, yz&w, yz&x, yz&wx
		}
		for p := range c.products {
			c.products[p].add(level, word, &in[p+1])
		}
	}
}

// add counts the bits of RowBlock rows in one word of the vectors.
func (c *counter) add(level, word int, bits *[RowBlock]uint64) {
	at := func(l int) *uint64 { return &words(&c[level+l])[word] }
	ones, twos := *at(0), *at(1)
	var fours [4]uint64
	for i := range fours {
		var a, b uint64
		ones, a = fullAdd(ones, bits[4*i], bits[4*i+1])
		ones, b = fullAdd(ones, bits[4*i+2], bits[4*i+3])
		twos, fours[i] = fullAdd(twos, a, b)
	}
	sum, a := fullAdd(*at(2), fours[0], fours[1])
	sum, b := fullAdd(sum, fours[2], fours[3])
	eights, carry := fullAdd(*at(3), a, b)
	*at(0), *at(1), *at(2), *at(3) = ones, twos, sum, eights
	for l := 4; carry != 0 && level+l < Levels; l++ {
		*at(l), carry = *at(l)^carry, *at(l)&carry
	}
}

// Sums hold, for Lanes features and each class, the weight in the bins after bin k. The last is always zero.
// In a list of them, that of slot s is at [s/Lanes][class][k][s%Lanes].
type Sums [2][Bins][Lanes]float32

// Fold sets one class's sums to keep times themselves plus unit times the counted rows, where a
// counter's 32 levels are read as an int32. It overwrites the counters.
func (isa ISA) Fold(sums []Sums, class int, c *Counters, keep, unit float32) {
	for p := range c.products {
		isa.Transpose(c.products[p][:], 1)
	}
	isa.blend(sums, class, c, keep, unit)
}

// blend is Fold for counts that are plain numbers: that of slot s is at products[p][s/Lanes][s%Lanes].
func (isa ISA) blend(sums []Sums, class int, c *Counters, keep, unit float32) {
	_ = c.products[0][:Levels][len(sums)-1]
	if isa.asm != nil {
		factors := [2][Lanes]float32{filled(keep), filled(unit)}
		isa.asm.fold(&sums[0][class][0][0], &c.products[0][0], hidden(&factors), len(sums))
		return
	}
	for group := range sums {
		var counts [Bins]Vector
		for code := 1; code < Bins; code++ {
			counts[code] = c.products[code-1][group]
		}
		// Inclusion and exclusion turn counts of products into counts of codes.
		for bit := 1; bit < Bins; bit *= 2 {
			for code := 1; code < Bins; code++ {
				if code&bit == 0 {
					for lane, count := range &counts[code|bit] {
						counts[code][lane] -= count
					}
				}
			}
		}
		var after Vector
		for code := Bins - 1; code >= 1; code-- {
			out := &sums[group][class][code-1]
			for lane := range after {
				after[lane] += counts[code][lane]
				out[lane] = float32(out[lane]*keep) + float32(float32(int32(after[lane]))*unit)
			}
		}
	}
}

func filled(x float32) (v [Lanes]float32) {
	for lane := range v {
		v[lane] = x
	}
	return v
}
