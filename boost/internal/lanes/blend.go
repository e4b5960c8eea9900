package lanes

// Tap blends two neighbouring pixels, the second with a weight out of 256.
type Tap struct{ First, Second, Weight int32 }

// shuffleSpan is the number of neighbouring pixels from which one shuffle can pick.
const shuffleSpan = 16

// tapGroup is eight taps, as two shuffles that each widen four pairs of pixels to 16 bits.
type tapGroup struct {
	picks   [2 * Width]uint16
	weights [2 * Width]int16
	starts  [2]int32
}

// Blender interpolates the rows of a picture bilinearly.
type Blender struct {
	ISA    ISA
	taps   []Tap
	groups []tapGroup // for the first taps, as far as shuffles reach
}

// SetTaps sets the taps, which ascend, for rows of a width. It keeps the slice.
func (b *Blender) SetTaps(taps []Tap, width int) {
	b.taps, b.groups = taps, b.groups[:0]
	for ; b.ISA.asm != nil && width >= shuffleSpan && len(taps) >= Width; taps = taps[Width:] {
		lastStart := int32(width - shuffleSpan)
		g := tapGroup{starts: [2]int32{min(taps[0].First, lastStart), min(taps[Width/2].First, lastStart)}}
		for i, tap := range taps[:Width] {
			const highByteZero = 0x8000
			start := g.starts[i/(Width/2)]
			if tap.Second-start >= shuffleSpan {
				return
			}
			g.picks[2*i], g.picks[2*i+1] = highByteZero|uint16(tap.First-start), highByteZero|uint16(tap.Second-start)
			g.weights[2*i], g.weights[2*i+1] = int16(256-tap.Weight), int16(tap.Weight)
		}
		b.groups = append(b.groups, g)
	}
}

// Row stores a pixel for each tap, from two rows of which the lower has a weight out of 256.
func (b *Blender) Row(row, upper, lower []uint8, weight int32) {
	row, done := row[:len(b.taps)], Width*len(b.groups)
	if done > 0 {
		b.ISA.asm.blendRow(&row[0], &upper[0], &lower[0], bytesOf(b.groups), len(b.groups), uint32(weight))
	}
	row, lower = row[done:], lower[:len(upper)]
	for x, tap := range b.taps[done:] {
		top := int32(upper[tap.First])*(256-tap.Weight) + int32(upper[tap.Second])*tap.Weight
		bottom := int32(lower[tap.First])*(256-tap.Weight) + int32(lower[tap.Second])*tap.Weight
		row[x] = uint8((top*(256-weight) + bottom*weight + 1<<15) >> 16)
	}
}
