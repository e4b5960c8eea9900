package lanes

// These loops make channel features. Their lengths are multiples of Row.
const (
	// Row is the number of 16-bit items in a step.
	Row = 16
	// Orientations is the number of directions into which a gradient is split.
	Orientations = 6
	// cos30 is the cosine of the angle between two of them, times 2^15.
	cos30 = 28378
)

func timesCos30(x int32) int32 { return (x*cos30 + 1<<14) >> 15 }

// Gradients sums Sobel's gradient over some rows, for each column. The sums are 1+Orientations lists of equal length:
// the magnitude, then its share in each direction. The pixels start above and left of the first one.
//
// The magnitude is the largest projection onto a direction. A direction gets what its own projection exceeds
// cos30 times that by, so a gradient between two directions counts for both.
func (isa ISA) Gradients(sums []uint16, pixels []uint8, stride, rows int) {
	n := len(sums) / (1 + Orientations)
	if _ = pixels[(rows+1)*stride+n+1]; isa.asm != nil {
		isa.asm.gradients(&sums[0], &pixels[0], stride, rows, n)
		return
	}
	clear(sums)
	for y := range rows {
		top, middle, bottom := pixels[y*stride:], pixels[(y+1)*stride:], pixels[(y+2)*stride:]
		for x := range n {
			falling, rising := int32(bottom[x+2])-int32(top[x]), int32(top[x+2])-int32(bottom[x])
			dx := falling + rising + 2*(int32(middle[x+2])-int32(middle[x]))
			dy := falling - rising + 2*(int32(bottom[x+1])-int32(top[x+1]))
			wideX, wideY, magnitude := timesCos30(dx), timesCos30(dy), int32(0)
			projections := [Orientations]int32{dx, wideX + dy>>1, wideY + dx>>1, dy, wideY - dx>>1, wideX - dy>>1}
			for k, p := range projections {
				projections[k] = max(p, -p)
				magnitude = max(magnitude, projections[k])
			}
			sums[x] += uint16(magnitude)
			for k, p := range projections {
				sums[(k+1)*n+x] += uint16(max(0, p-timesCos30(magnitude)))
			}
		}
	}
}

// AddPairs sets each sum to that of two neighbouring items. Both may start at the same place.
func (isa ISA) AddPairs(sums, items []uint16) {
	if _ = items[2*len(sums)-1]; isa.asm != nil {
		isa.asm.addPairs(&sums[0], &items[0], len(sums))
		return
	}
	for i := range sums {
		sums[i] = items[2*i] + items[2*i+1]
	}
}

// Amplify multiplies each item by 2^shift and by its gain over 2^16, up to 255. The first product is under 2^15.
func (isa ISA) Amplify(bytes []uint8, items, gains []uint16, shift int) {
	if items, gains = items[:len(bytes)], gains[:len(bytes)]; isa.asm != nil {
		isa.asm.amplify(&bytes[0], &items[0], &gains[0], len(bytes), shift)
		return
	}
	for i, item := range items {
		bytes[i] = uint8(min(uint32(item<<shift)*uint32(gains[i])>>16, 255))
	}
}

// Smooth applies the filter 1 2 1 in both directions, to the 3x3 bytes that start at each place.
// The length of smoothed is a multiple of twice Row.
func (isa ISA) Smooth(smoothed, bytes []uint8, stride int) {
	if _ = bytes[len(smoothed)+2*stride+1]; isa.asm != nil {
		isa.asm.smooth(&smoothed[0], &bytes[0], stride, len(smoothed))
		return
	}
	filter := func(a, b, c uint8) uint8 { return uint8(((int(a)+int(c)+1)>>1 + int(b) + 1) >> 1) }
	across := func(i int) uint8 { return filter(bytes[i], bytes[i+1], bytes[i+2]) }
	for i := range smoothed {
		smoothed[i] = filter(across(i), across(i+stride), across(i+2*stride))
	}
}
