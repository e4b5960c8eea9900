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
	// RowUnits times the number of planes converts an example's number to the form that Count takes.
	RowUnits = 4 * Lanes / 8
	// Levels is the number of bits in a counter.
	Levels = 32
)

// Counters count, for each feature of a tile, how often each product of its code's bits was 1.
// They are bit-sliced: products[c][l] holds bit l of the counts for the planes named by c's bits.
// Those products determine the histogram of codes, and cost less to form than a mask for each code.
type Counters struct {
	products [MaxBins]counter
	carries  [12]Vector
	planes   Planes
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

// SetMinusOne starts to count codes of so many planes. It sets each count to -1, with its lowest bit at a level.
func (c *Counters) SetMinusOne(planes Planes, lowest int) {
	c.planes = planes
	for p := 1; p < planes.Bins(); p++ {
		c.products[p].setMinusOne(lowest)
	}
}

// Invert turns each count x, whose lowest bit is at the given level, into -x-1.
func (c *Counters) Invert(lowest int) {
	for p := 1; p < c.planes.Bins(); p++ {
		c.products[p].invert(lowest)
	}
}

func words(v *Vector) *[Lanes / 2]uint64 { return (*[Lanes / 2]uint64)(unsafe.Pointer(v)) }

// Count adds 2^level for each listed row of codes, where a row is an example's vector for each plane.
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
		isa.asm.count[c.planes-MinPlanes](&c.products[0][level], &c.carries[0], upper, &codes[0], &rows[at], blocks)
	}
}

func fullAdd(sum, a, b uint64) (newSum, carry uint64) {
	differ := a ^ b
	return sum ^ differ, a&b | sum&differ
}

func (c *Counters) countBlock(level int, codes []Vector, rows []uint32) {
	var in [MaxBins][RowBlock]uint64
	for word := range Lanes / 2 {
		for i, row := range rows[:RowBlock] {
			in[0][i] = math.MaxUint64
			for plane := range c.planes {
				bits := words(&codes[int(row/RowUnits)+int(plane)])[word]
				for p := range 1 << plane {
					in[1<<plane+p][i] = in[p][i] & bits
				}
			}
		}
		for p := 1; p < c.planes.Bins(); p++ {
			c.products[p].add(level, word, &in[p])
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

// Sums hold, for Lanes features and each class, the weight after each of the bins of a part. That after a feature's
// last bin is always zero. In a list of them, bin k of slot s is at [s/Lanes*parts + k/Bins][class][k%Bins][s%Lanes].
type Sums [2][Bins][Lanes]float32

// Fold sets one class's sums to keep times themselves plus unit times the counted rows, where a
// counter's 32 levels are read as an int32. It overwrites the counters.
func (isa ISA) Fold(sums []Sums, class int, c *Counters, keep, unit float32) {
	for p := 1; p < c.planes.Bins(); p++ {
		isa.Transpose(c.products[p][:], 1)
	}
	isa.blend(sums, class, c, keep, unit)
}

// blend is Fold for counts that are plain numbers: that of slot s is at products[p][s/Lanes][s%Lanes].
func (isa ISA) blend(sums []Sums, class int, c *Counters, keep, unit float32) {
	bins, parts := c.planes.Bins(), c.planes.Parts()
	_ = c.products[0][:Levels][len(sums)/parts-1]
	if isa.asm != nil {
		factors, fold := [2][Lanes]float32{filled(keep), filled(unit)}, isa.asm.fold[c.planes-MinPlanes]
		fold(&sums[0][class][0][0], &c.products[0][0], hidden(&factors), len(sums)/parts)
		return
	}
	for group := range len(sums) / parts {
		var counts [MaxBins]Vector
		for code := 1; code < bins; code++ {
			counts[code] = c.products[code][group]
		}
		// Inclusion and exclusion turn counts of products into counts of codes.
		for bit := 1; bit < bins; bit *= 2 {
			for code := 1; code < bins; code++ {
				if code&bit == 0 {
					for lane, count := range &counts[code|bit] {
						counts[code][lane] -= count
					}
				}
			}
		}
		var after Vector
		for bin := bins - 2; bin >= 0; bin-- {
			out := &sums[group*parts+bin/Bins][class][bin%Bins]
			for lane := range after {
				after[lane] += counts[bin+1][lane]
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
