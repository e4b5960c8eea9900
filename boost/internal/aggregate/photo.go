// Package aggregate computes aggregate channel features: brightness, two colour differences, and the gradient's
// magnitude and six orientations, each averaged over square cells. They are bytes, made by integer arithmetic, so
// every processor gives the same.
package aggregate

import (
	"image"
	"image/color"
	"math"

	"github.com/gridboost/gridboost/boost/internal/lanes"
)

// PackedSize is that of the picture that Pack makes from a photo of a size.
func PackedSize(size image.Point) image.Point {
	half := halved(size)
	return image.Pt(2*half.X, size.Y+half.Y)
}

func halved(size image.Point) image.Point { return size.Add(image.Pt(1, 1)).Div(2) }

// Pack lays a photo out as one grey picture: its brightness, and below that Cb and Cr side by side at half the size.
// What is transparent counts as black.
func Pack(photo image.Image) *image.Gray {
	bounds := photo.Bounds()
	size, half := bounds.Size(), halved(bounds.Size())
	packed := image.NewGray(image.Rectangle{Max: PackedSize(size)})
	var rows [2][3][]uint8 // Y, Cb and Cr of two rows
	for i := range rows {
		rows[i][1], rows[i][2] = make([]uint8, size.X), make([]uint8, size.X)
	}
	for y := range half.Y {
		for i := range rows {
			row := min(2*y+i, size.Y-1)
			rows[i][0] = packed.Pix[row*packed.Stride:][:size.X]
			readRow(&rows[i], photo, bounds.Min.Add(image.Pt(0, row)))
		}
		for plane := range 2 {
			upper, lower := rows[0][1+plane], rows[1][1+plane]
			for x, to := 0, packed.Pix[(size.Y+y)*packed.Stride+plane*half.X:][:half.X]; x < len(to); x++ {
				next := min(2*x+1, size.X-1)
				to[x] = uint8((int(upper[2*x]) + int(upper[next]) + int(lower[2*x]) + int(lower[next]) + 2) / 4)
			}
		}
	}
	return packed
}

func readRow(row *[3][]uint8, photo image.Image, from image.Point) {
	luma, blue, red := row[0], row[1], row[2]
	switch p := photo.(type) {
	case *image.Gray:
		copy(luma, p.Pix[p.PixOffset(from.X, from.Y):])
		for x := range luma {
			blue[x], red[x] = neutral, neutral
		}
	case *image.YCbCr:
		copy(luma, p.Y[p.YOffset(from.X, from.Y):])
		for x := range luma {
			at := p.COffset(from.X+x, from.Y)
			blue[x], red[x] = p.Cb[at], p.Cr[at]
		}
	case image.RGBA64Image:
		for x := range luma {
			c := p.RGBA64At(from.X+x, from.Y)
			luma[x], blue[x], red[x] = color.RGBToYCbCr(uint8(c.R>>8), uint8(c.G>>8), uint8(c.B>>8))
		}
	default:
		for x := range luma {
			r, g, b, _ := p.At(from.X+x, from.Y).RGBA()
			luma[x], blue[x], red[x] = color.RGBToYCbCr(uint8(r>>8), uint8(g>>8), uint8(b>>8))
		}
	}
}

// neutral is the colour difference of grey.
const neutral = 128

// octaves are one plane of a photo at ever half the size. A pixel of the first is as wide as scale of the photo's.
type octaves struct {
	planes []*image.Gray
	scale  float64
}

// Photo has the planes from which the channels at any scale are sampled. It is read-only.
type Photo [3]octaves

// NewPhoto takes a picture from Pack and the photo's size, and prepares it for cells up to so many pixels wide.
func NewPhoto(isa lanes.ISA, packed *image.Gray, size image.Point, widestCell float64) *Photo {
	half, r := halved(size), resampler{blender: lanes.Blender{ISA: isa}}
	part := func(x, y int, size image.Point) []*image.Gray {
		pixels := packed.Pix[y*packed.Stride+x:]
		return []*image.Gray{{Pix: pixels, Stride: packed.Stride, Rect: image.Rectangle{Max: size}}}
	}
	p := &Photo{{part(0, 0, size), 1}, {part(0, size.Y, half), 2}, {part(half.X, size.Y, half), 2}}
	for i := range p {
		for o, width := &p[i], 2*p[i].scale; width <= widestCell; width *= 2 {
			last := o.planes[len(o.planes)-1]
			next := image.NewGray(image.Rectangle{Max: halved(last.Rect.Size())})
			r.sample(next, octaves{[]*image.Gray{last}, 1}, lattice{step: 2})
			o.planes = append(o.planes, next)
		}
	}
	return p
}

// lattice places samples on a photo. Sample (0, 0) has its top left at x, y, and each is step pixels wide.
// Those from first on are taken, so the values do not depend on how a lattice is cut into parts.
type lattice struct {
	x, y, step float64
	first      image.Point
}

type resampler struct {
	blender lanes.Blender
	taps    []lanes.Tap
}

// sample interpolates in the smallest octave that is not smaller than the result. Beyond its edges, they are repeated.
func (r *resampler) sample(to *image.Gray, o octaves, l lattice) {
	for len(o.planes) > 1 && l.step >= 2*o.scale {
		o.planes, o.scale = o.planes[1:], 2*o.scale
	}
	plane, size := o.planes[0], o.planes[0].Rect.Size()
	tap := func(origin float64, i, length int) lanes.Tap {
		// The conversion prevents a fused multiply-add.
		place := (origin+float64(l.step*(float64(i)+0.5)))/o.scale - 0.5
		place = max(0, min(place, float64(length-1)))
		first := int32(place)
		weight := int32(math.RoundToEven(256 * (place - float64(first))))
		return lanes.Tap{First: first, Second: min(first+1, int32(length-1)), Weight: weight}
	}
	r.taps = r.taps[:0]
	for x := range to.Rect.Dx() {
		r.taps = append(r.taps, tap(l.x, l.first.X+x, size.X))
	}
	r.blender.SetTaps(r.taps, size.X)
	row := func(y int32) []uint8 { return plane.Pix[int(y)*plane.Stride:][:size.X] }
	for y := range to.Rect.Dy() {
		t := tap(l.y, l.first.Y+y, size.Y)
		r.blender.Row(to.Pix[y*to.Stride:], row(t.First), row(t.Second), t.Weight)
	}
}
