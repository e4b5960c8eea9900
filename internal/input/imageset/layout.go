package imageset

import (
	"fmt"
	"image"
	"math"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/input/ndarray"
)

// tallCrop is the height from which a width of 1, 3 or 4 is more likely a channel count.
const tallCrop = 16

// layout says how the values of one example, in C order, form an image.
type layout struct {
	size          image.Point
	channels      int
	channelsFirst bool
}

func isChannelCount(length int) bool { return length == 1 || length == 3 || length == 4 }

// findLayout interprets the shape of a; window is zero when none was given.
func findLayout(a *ndarray.Array, window image.Point) (layout, error) {
	shape := a.Shape
	problem := "expected (n, height, width), (n, height, width, 1, 3 or 4 channels) or (n, pixels)"
	switch len(shape) {
	case 1:
		problem = "that looks like labels, not images"
	case 2:
		side := int(math.Sqrt(float64(shape[1])))
		switch {
		case shape[1] == window.X*window.Y:
			return layout{size: window, channels: 1}, nil
		case image.Pt(shape[1], shape[0]) == window:
			problem = "if that is one image, save it as (1, height, width)"
		case side*side == shape[1]:
			return layout{size: image.Pt(side, side), channels: 1}, nil
		default:
			problem = fmt.Sprintf("rows of %d values are not square images; "+
				"save it as (n, height, width), or give a --window of that many pixels", shape[1])
		}
	case 3:
		size := image.Pt(shape[2], shape[1])
		if size == window || size.Y < tallCrop || !isChannelCount(size.X) {
			return layout{size: size, channels: 1}, nil
		}
		problem = "the last axis may be width or channels; save it as (n, height, width, channels)"
	case 4:
		if isChannelCount(shape[3]) {
			return layout{size: image.Pt(shape[2], shape[1]), channels: shape[3]}, nil
		}
		if isChannelCount(shape[1]) {
			return layout{size: image.Pt(shape[3], shape[2]), channels: shape[1], channelsFirst: true}, nil
		}
	}
	return layout{}, fmt.Errorf("the shape is %s: %s", a.ShapeText(), problem)
}

func (l layout) area() int   { return l.size.X * l.size.Y }
func (l layout) values() int { return l.area() * l.channels }

// converter returns a function that turns one example's levels into a grey image of the given size.
func (l layout) converter(size image.Point) func(dst, levels []uint8) {
	fit := func(dst, levels []uint8) { copy(dst, levels) }
	if size != l.size {
		resizer := gray.NewResizer(l.size, size)
		fit = func(dst, levels []uint8) { resizer.Resize(dst, levels, l.size.X) }
	}
	if l.channels == 1 {
		return fit
	}
	mixed := make([]uint8, l.area())
	return func(dst, levels []uint8) {
		l.mixChannels(mixed, levels)
		fit(dst, mixed)
	}
}

func (l layout) mixChannels(dst, levels []uint8) {
	pixelStep, channelStep := l.channels, 1
	if l.channelsFirst {
		pixelStep, channelStep = 1, l.area()
	}
	for i := range dst {
		pixel := levels[i*pixelStep:]
		dst[i] = gray.Luma(pixel[0], pixel[channelStep], pixel[2*channelStep])
		if l.channels == 4 {
			dst[i] = gray.OverWhite(dst[i], pixel[3*channelStep])
		}
	}
}
