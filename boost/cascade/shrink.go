package cascade

import (
	"image"
	"math"
)

// shrinker scales pictures as OpenCV's detector does: bilinearly, with weights of eight bits.
// It serves one goroutine.
type shrinker struct {
	columns []tap
	result  image.Gray
}

// tap blends two neighbouring pixels, the second with a weight out of 256.
type tap struct{ first, second, weight int32 }

func tapOf(at, from, to int) tap {
	place := float64(1/(float64(to)/float64(from))*(float64(at)+0.5)) - 0.5
	first := max(0, min(math.Floor(place), float64(from-1)))
	return tap{int32(first), min(int32(first)+1, int32(from-1)), int32(math.RoundToEven(256 * max(0, place-first)))}
}

// part returns one part of the picture as it is at another size. The result starts at (0, 0), has
// no padding, and is valid until the next call.
func (s *shrinker) part(picture *image.Gray, size image.Point, part image.Rectangle) *image.Gray {
	width, from := part.Dx(), picture.Rect.Size()
	s.columns = s.columns[:0]
	for x := part.Min.X; x < part.Max.X; x++ {
		s.columns = append(s.columns, tapOf(x, from.X, size.X))
	}
	s.result = image.Gray{Pix: append(s.result.Pix[:0], make([]uint8, width*part.Dy())...), Stride: width, Rect: part.Sub(part.Min)}
	for y := range part.Dy() {
		down, row := tapOf(part.Min.Y+y, from.Y, size.Y), s.result.Pix[y*width:][:len(s.columns)]
		upper, lower := picture.Pix[int(down.first)*picture.Stride:][:from.X], picture.Pix[int(down.second)*picture.Stride:][:from.X]
		for x, c := range s.columns {
			top := int32(upper[c.first])*(256-c.weight) + int32(upper[c.second])*c.weight
			bottom := int32(lower[c.first])*(256-c.weight) + int32(lower[c.second])*c.weight
			row[x] = uint8((top*(256-down.weight) + bottom*down.weight + 1<<15) >> 16)
		}
	}
	return &s.result
}
