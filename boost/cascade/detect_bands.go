package cascade

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// bandRows is the height of a band, less the window's. It is even, to keep the step.
const bandRows = 192

// band is some rows of a shrunk picture: the unit of work in detection.
type band struct {
	factor    float32
	size, box image.Point // of the shrunk picture, and of a hit
	step      int
	part      image.Rectangle
}

// The arithmetic here is OpenCV's, down to where it is in single precision.

func nearest(value float32) int { return int(math.RoundToEven(float64(value))) }

func enlarged(p image.Point, factor float32) image.Point {
	return image.Pt(nearest(float32(p.X)*factor), nearest(float32(p.Y)*factor))
}

// factors lists by how much the picture is shrunk, the least first.
func (o DetectOptions) factors(window, picture image.Point) []float32 {
	var all, wanted []float32
	fits := func(side, room int, factor float64) bool {
		return math.RoundToEven(float64(side)*factor) <= float64(room)
	}
	scale := cmp.Or(o.Scale, 1.1)
	for factor := 1.0; fits(window.X, picture.X, factor) && fits(window.Y, picture.Y, factor); factor *= scale {
		all = append(all, float32(factor))
		box := enlarged(window, float32(factor))
		if box.X >= o.MinSize.X && box.Y >= o.MinSize.Y && !o.tooLarge(box) {
			wanted = append(wanted, float32(factor))
		}
	}
	if len(wanted) > 0 || len(all) == 0 {
		return wanted
	}
	distance := func(factor float32) int {
		off := enlarged(window, factor).Sub(o.MinSize)
		return off.X*off.X + off.Y*off.Y
	}
	return []float32{slices.MinFunc(all, func(a, b float32) int { return cmp.Compare(distance(a), distance(b)) })}
}

func (c *Cascade) bands(picture image.Point, options DetectOptions) (bands []band) {
	window, stripes := image.Pt(c.Width, c.Height), 0
	for _, factor := range options.factors(window, picture) {
		b := band{factor: factor, box: enlarged(window, factor), step: 1}
		b.size = image.Pt(nearest(float32(picture.X)/factor), nearest(float32(picture.Y)/factor))
		if factor < 2 {
			b.step = 2
		}
		// OpenCV deals out whole steps to a number of stripes, which now and then leaves out the last row.
		stripes = cmp.Or(stripes, max(1, (b.size.X-window.X+32)/32))
		rows := b.size.Y - window.Y + 1
		rows = min(rows, max(1, (rows/b.step+stripes-1)/stripes)*stripes*b.step)
		for top := 0; top < rows; top += bandRows {
			b.part = image.Rect(0, top, b.size.X, min(top+bandRows, rows)+window.Y-1)
			bands = append(bands, b)
		}
	}
	return bands
}
