package cascade

import (
	"encoding/binary"
	"image"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/lanes"
)

// resizer scales pictures as OpenCV's detector does: bilinearly, with weights of eight bits.
// It serves one goroutine.
type resizer struct {
	blender lanes.Blender
	columns []lanes.Tap
	result  image.Gray
}

func newResizer(isa lanes.ISA) resizer { return resizer{blender: lanes.Blender{ISA: isa}} }

// axis maps the pixels of one side to those of another length.
type axis struct {
	last  int32
	ratio float64
}

func newAxis(from, to int) axis { return axis{int32(from - 1), 1 / (float64(to) / float64(from))} }

func (a axis) tap(at int) lanes.Tap {
	place := float64(a.ratio*(float64(at)+0.5)) - 0.5 // The conversion prevents a fused multiply-add.
	if place < 0 {
		return lanes.Tap{}
	}
	first := min(int32(place), a.last)
	weight := int32(math.RoundToEven(256 * (place - float64(first))))
	return lanes.Tap{First: first, Second: min(first+1, a.last), Weight: weight}
}

// part returns one part of the picture as it is at another size. The result starts at (0, 0), has
// no padding, and is valid until the next call.
func (s *resizer) part(picture *image.Gray, size image.Point, part image.Rectangle) *image.Gray {
	return s.partOf(picture, false, size, part)
}

// partOf is part for the picture or its mirror image. The latter's rows are made from the right, and then flipped.
func (s *resizer) partOf(picture *image.Gray, mirror bool, size image.Point, part image.Rectangle) *image.Gray {
	width, from := part.Dx(), picture.Rect.Size()
	across, down := newAxis(from.X, size.X), newAxis(from.Y, size.Y)
	s.columns = s.columns[:0]
	for x := part.Min.X; x < part.Max.X; x++ {
		s.columns = append(s.columns, across.tap(x))
	}
	if mirror {
		slices.Reverse(s.columns)
		for i, t := range s.columns {
			first, second := across.last-t.Second, across.last-t.First
			s.columns[i] = lanes.Tap{First: first, Second: second, Weight: 256 - t.Weight}
		}
	}
	s.blender.SetTaps(s.columns, from.X)
	area := width * part.Dy()
	s.result = image.Gray{Pix: slices.Grow(s.result.Pix[:0], area)[:area], Stride: width, Rect: part.Sub(part.Min)}
	row := func(y int32) []uint8 { return picture.Pix[int(y)*picture.Stride:][:from.X] }
	for y := range part.Dy() {
		tap := down.tap(part.Min.Y + y)
		s.blender.Row(s.result.Pix[y*width:], row(tap.First), row(tap.Second), tap.Weight)
		if mirror {
			flip(s.result.Pix[y*width:][:width])
		}
	}
	return &s.result
}

// flip is slices.Reverse, eight pixels at a time.
func flip(row []uint8) {
	for ; len(row) >= 16; row = row[8 : len(row)-8] {
		end := row[len(row)-8:]
		left, right := binary.LittleEndian.Uint64(row), binary.LittleEndian.Uint64(end)
		binary.BigEndian.PutUint64(row, right)
		binary.BigEndian.PutUint64(end, left)
	}
	slices.Reverse(row)
}
