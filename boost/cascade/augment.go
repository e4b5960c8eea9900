package cascade

import (
	"math/rand/v2"
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
)

// Jitter is in fixed point, so that every machine makes the same pixels.
const (
	one = 1 << 16
	// These are the most by which a copy is scaled, turned (in radians) and shifted
	// (as a share of its side).
	jitterScale = one * 6 / 100
	jitterTurn  = one * 12 / 100
	jitterShift = one * 3 / 100
)

// augmented returns the images, then their mirror images, then jittered copies of both.
func (s Settings) augmented(images haar.Images) haar.Images {
	if images.Pixels = slices.Clip(images.Pixels); s.Mirror {
		images.Pixels = append(images.Pixels, mirrored(images.Pixels, images.Width)...)
	}
	random, originals := rand.NewPCG(s.Seed, 0), images.Len()
	for i := range s.Jitter * originals {
		images.Pixels = appendJittered(images.Pixels, images.At(i%originals), images.Width, images.Height, random)
	}
	return images
}

func appendJittered(dst, pixels []uint8, width, height int, random *rand.PCG) []uint8 {
	upTo := func(most int) int { return int(random.Uint64()%uint64(2*most+1)) - most }
	cosine, sine := one+upTo(jitterScale), upTo(jitterTurn)
	centreX, centreY := (width-1)*one/2+upTo(jitterShift)*width, (height-1)*one/2+upTo(jitterShift)*height
	for y := range height {
		for x := range width {
			dx, dy := 2*x-width+1, 2*y-height+1 // in half pixels
			// The pixels at the edge are repeated beyond it.
			u := max(0, min(centreX+(cosine*dx-sine*dy)/2, (width-1)*one))
			v := max(0, min(centreY+(sine*dx+cosine*dy)/2, (height-1)*one))
			along := func(row int) int64 {
				line := pixels[min(row, height-1)*width:]
				return int64(line[u/one])*int64(one-u%one) + int64(line[min(u/one+1, width-1)])*int64(u%one)
			}
			blend := along(v/one)*int64(one-v%one) + along(v/one+1)*int64(v%one)
			dst = append(dst, uint8((blend+one*one/2)/(one*one)))
		}
	}
	return dst
}
