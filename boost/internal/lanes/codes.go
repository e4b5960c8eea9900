package lanes

// Codes stores the LBP code of each image, given each of the grid's corners, row by row, in all the
// images' integrals. No cell's sum may exceed what T holds.
func Codes[T uint16 | uint32](codes []uint8, corners *[16][]T) {
	clear(codes)
	for from := 0; from < len(codes); from += codesAtOnce {
		part := codes[from:min(from+codesAtOnce, len(codes))]
		cell := func(i int) (p, q, r, s []T) {
			return corners[i][from:], corners[i+1][from:], corners[i+4][from:], corners[i+5][from:]
		}
		var room [codesAtOnce]T
		middle := room[:len(part)]
		p, q, r, s := cell(5)
		for i := range middle {
			middle[i] = p[i] - q[i] - r[i] + s[i]
		}
		for _, outer := range [...]int{0, 1, 2, 6, 10, 9, 8, 4} {
			p, q, r, s := cell(outer)
			p, q, r, s = p[:len(part)], q[:len(part)], r[:len(part)], s[:len(part)]
			for i := range part {
				part[i] = part[i]<<1 | uint8(^uint64(int64(p[i]-q[i]-r[i]+s[i])-int64(middle[i]))>>63)
			}
		}
	}
}

const codesAtOnce = 256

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
