package lanes

// Codes stores the LBP code of each image, given each of the grid's corners, row by row, in all the
// images' integrals. No cell's sum may exceed what T holds.
func Codes[T uint16 | uint32](codes []uint8, corners *[16][]T) {
	across := func(row, image int) (left, middle, right T) {
		p, q, r, s := corners[4*row][image], corners[4*row+1][image], corners[4*row+2][image], corners[4*row+3][image]
		return q - p, r - q, s - r
	}
	for i := range codes {
		a0, a1, a2 := across(0, i)
		b0, b1, b2 := across(1, i)
		c0, c1, c2 := across(2, i)
		d0, d1, d2 := across(3, i)
		below := func(cell T) uint8 { return uint8((uint64(cell) - uint64(c1-b1)) >> 63) }
		codes[i] = ^(below(b0-a0)<<7 | below(b1-a1)<<6 | below(b2-a2)<<5 | below(c2-b2)<<4 |
			below(d2-c2)<<3 | below(d1-c1)<<2 | below(d0-c0)<<1 | below(c0-b0))
	}
}

// Codes is the function Codes for 16 bits.
func (isa ISA) Codes(codes []uint8, corners [16][]uint16) {
	if whole := len(codes) &^ (2*Width - 1); isa.asm != nil && whole > 0 {
		var starts [16]*uint16
		for i, corner := range corners {
			starts[i], corners[i] = &corner[0], corner[whole:]
		}
		isa.asm.codes(&codes[0], &starts, whole)
		codes = codes[whole:]
	}
	Codes(codes, &corners)
}
