package haarpool

import (
	"math"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/integral"
)

// Window evaluates features on one image at a time.
type Window struct {
	width, height int
	norm          haar.Normalization
	integral      []int32 // the sum above and left of each corner
	tilted        []int32 // made when it is first needed
	pixels        []uint8 // the current image, until tilted has been made from it
	scale         float32
}

// NewWindow returns a window that holds no image yet.
func NewWindow(width, height int, norm haar.Normalization) *Window {
	return &Window{width: width, height: height, norm: norm, integral: make([]int32, (width+1)*(height+1))}
}

// Load makes pixels the current image. They must not change while it is.
func (w *Window) Load(pixels []uint8) {
	integral.Upright(w.integral, pixels, w.width, w.height)
	w.pixels, w.scale = pixels, w.scaleOf(pixels)
}

// scaleOf is, under haar.Variance, one over area times standard deviation, inside a border of one pixel.
func (w *Window) scaleOf(pixels []uint8) float32 {
	if w.norm != haar.Variance {
		return 1
	}
	var sum, squares int64
	for y := 1; y < w.height-1; y++ {
		for _, pixel := range pixels[y*w.width+1:][:w.width-2] {
			sum += int64(pixel)
			squares += int64(uint32(pixel) * uint32(pixel))
		}
	}
	spread := int64((w.width-2)*(w.height-2))*squares - sum*sum
	if spread == 0 {
		return 0
	}
	return float32(1 / math.Sqrt(float64(spread)))
}

// Scale is what the current image's sums are multiplied by. Under haar.Variance it is 0 for a flat image.
func (w *Window) Scale() float32 { return w.scale }

// Integral is the upright or the tilted integral image of the current image, row by row.
func (w *Window) Integral(tilted bool) []int32 {
	if !tilted {
		return w.integral
	}
	if w.tilted == nil {
		w.tilted = make([]int32, len(w.integral))
	}
	if w.pixels != nil {
		integral.Tilted(w.tilted, w.pixels, w.width, w.height)
		w.pixels = nil
	}
	return w.tilted
}

// Value is the feature's value on the current image. Tilted rectangles are as in haar.Feature.CheckTilted.
func (w *Window) Value(f haar.Feature, tilted bool) float32 {
	table := w.Integral(tilted)
	var sum int64
	for _, r := range f {
		sum += int64(r[4]) * int64(integral.Sum(table, cornersOf(r, w.width, tilted)))
	}
	return float32(sum) * w.scale
}

func cornersOf(r haar.Rect, width int, tilted bool) [4]int {
	return integral.Corners(r[0], r[1], r[2], r[3], tilted, width+1)
}
