package simd

import "math/bits"

const (
	// Bins is the number of bins in a part. A feature's values are cut into one, two or four parts.
	Bins = 16
	// MinPlanes and MaxPlanes are the range of Planes.
	MinPlanes, MaxPlanes Planes = 4, 6
	// MaxBins is the number of bins with MaxPlanes.
	MaxBins = 1 << MaxPlanes
	// TileWidth is the number of features whose bits fill a Vector.
	TileWidth = 512
)

// Planes is the number of bits in a bin's code.
type Planes int

// Bins is the number of codes.
func (p Planes) Bins() int { return 1 << p }

// Parts is the number of times that they fill the constant Bins.
func (p Planes) Parts() int { return 1 << p / Bins }

// Vector holds a bit of each feature of a tile: that of slot s is bit s/Lanes of word s%Lanes.
type Vector = [Lanes]uint32

// Tree has the lower edge of each of a feature's bins, in the order of a binary search. Its length is that of
// Planes.Bins. A bin holds the values from its edge up to, but without, the next. The first is below all values.
type Tree []float32

// Edge is the lower edge of a bin.
func (t Tree) Edge(bin int) *float32 {
	return &t[(bin|len(t))>>(bits.TrailingZeros(uint(bin|len(t)))+1)]
}

// Encode stores the codes of each Block of values, as a word for each plane: bit p of value i is bit i of word p.
// The words lie stride apart.
func (isa ISA) Encode(words []uint32, stride int, values []float32, tree Tree) {
	planes, blocks := bits.TrailingZeros(uint(len(tree))), len(values)/Block
	_ = words[(blocks*planes-1)*stride]
	if isa.asm != nil {
		isa.asm.encode[planes-int(MinPlanes)](&words[0], 4*stride, &values[0], blocks, &tree[0])
		return
	}
	for block := range blocks {
		var codes [MaxPlanes]uint32
		for i, value := range values[block*Block:][:Block] {
			for node, plane := int32(1), planes-1; plane >= 0; plane-- {
				bit := one(value >= tree[node])
				node, codes[plane] = 2*node+bit, codes[plane]|uint32(bit)<<i
			}
		}
		for plane, word := range codes[:planes] {
			words[(block*planes+plane)*stride] = word
		}
	}
}

// Transpose swaps, in each lane, bit j of rows[i*step] with bit i of rows[j*step], for i, j < 32.
func (isa ISA) Transpose(rows []Vector, step int) {
	rows = rows[:31*step+1]
	if isa.asm != nil {
		isa.asm.transpose(&rows[0], step*4*Lanes)
		return
	}
	for shift, mask := 16, uint32(0xffff); shift > 0; shift, mask = shift/2, mask^mask<<(shift/2) {
		for i := range 32 {
			if i&shift != 0 {
				continue
			}
			a, b := &rows[i*step], &rows[(i+shift)*step]
			for lane := range a {
				swap := (a[lane]>>(shift&31) ^ b[lane]) & mask
				a[lane] ^= swap << (shift & 31)
				b[lane] ^= swap
			}
		}
	}
}
