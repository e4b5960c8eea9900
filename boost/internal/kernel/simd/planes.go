package simd

const (
	// Bins is the number of bins into which a feature's values are cut.
	Bins = 16
	// Planes is the number of bits in a bin's code.
	Planes = 4
	// TileWidth is the number of features whose bits fill a Vector.
	TileWidth = 512
)

// Vector holds a bit of each feature of a tile: that of slot s is bit s/Lanes of word s%Lanes.
type Vector = [Lanes]uint32

// Words hold 32 codes, a word for each of their bits.
type Words = [Planes]uint32

// Edges are ascending: bin k holds the values from Edges[k] up to, but without, Edges[k+1].
// Edges[0] is below all values.
type Edges [Bins]float32

// Encode stores the codes of each Block of values, bit p of value i in bit i of word p.
func (isa ISA) Encode(planes []Words, values []float32, edges *Edges) {
	values = values[:Block*len(planes)]
	if isa.asm != nil {
		var tree [Planes][Lanes]float32
		for depth := range tree {
			for path := range 1 << depth {
				tree[depth][path] = edges[(2*path+1)*(Bins/2>>depth)]
			}
		}
		isa.asm.encode(&planes[0], &values[0], len(planes), hidden(&tree))
		return
	}
	for block := range planes {
		var p0, p1, p2, p3 uint32
		for _, value := range values[block*Block:][:Block] {
			b3 := uint32(one(value >= edges[8]))
			b2 := uint32(one(value >= edges[(8*b3+4)%Bins]))
			b1 := uint32(one(value >= edges[(8*b3+4*b2+2)%Bins]))
			b0 := uint32(one(value >= edges[(8*b3+4*b2+2*b1+1)%Bins]))
			p0, p1, p2, p3 = p0>>1|b0<<31, p1>>1|b1<<31, p2>>1|b2<<31, p3>>1|b3<<31
		}
		planes[block] = Words{p0, p1, p2, p3}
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
