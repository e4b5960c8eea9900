package gray

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// UnitSlack lets floats stray from 0..1 by the rounding of earlier processing.
const UnitSlack = 1e-4

func decodeTIFF(data []byte) (image.Image, error) {
	t, err := parseTIFF(data)
	if err != nil {
		return nil, err
	}
	level, err := t.levels()
	if err != nil {
		return nil, err
	}
	channels, depth := t.layout()
	pixels, err := infile.Allocate(t.size.X*t.size.Y, channels*depth)
	if err != nil {
		return nil, err
	}
	if t.alpha == 0 { // No sample will make the pixels opaque.
		for i := range pixels {
			pixels[i] = 255
		}
	}
	targets := t.targets()
	err = t.eachRow(func(at image.Point, plane, perPixel int, row []uint64) {
		start := (at.Y*t.size.X + at.X) * channels
		for sample := range perPixel {
			var invert uint16
			if t.photometric == whiteIsZero && plane+sample == 0 {
				invert = 0xffff
			}
			for _, channel := range targets[plane+sample] {
				for i, to := sample, start+channel; i < len(row); i, to = i+perPixel, to+channels {
					if value := level(row[i]) ^ invert; depth == 1 {
						pixels[to] = uint8(value)
					} else {
						binary.BigEndian.PutUint16(pixels[2*to:], value)
					}
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if t.photometric == inPalette && int(slices.Max(pixels)) >= len(t.palette()) {
		return nil, fmt.Errorf("the palette has no colour %d", slices.Max(pixels))
	}
	if t.photometric == inYCbCr {
		for p := range slices.Chunk(pixels, 4) {
			p[0], p[1], p[2] = color.YCbCrToRGB(p[0], p[1], p[2])
		}
	}
	return t.picture(pixels), nil
}

// layout gives the channels of a decoded pixel, and the bytes of each.
func (t *tiff) layout() (channels, depth int) {
	channels, depth = 4, 1
	if t.colors == 1 && t.alpha == 0 {
		channels = 1
	}
	if t.isWide() {
		depth = 2
	}
	return channels, depth
}

// targets lists for each sample the channels that take it.
func (t *tiff) targets() [][]int {
	targets := make([][]int, t.samples)
	for i := range t.colors {
		targets[i] = []int{i}
	}
	if t.alpha != 0 {
		if targets[t.colors] = []int{3}; t.colors == 1 {
			targets[0] = []int{0, 1, 2}
		}
	}
	return targets
}

// levels returns the function that scales a sample to the depth of layout.
func (t *tiff) levels() (func(sample uint64) uint16, error) {
	white, target := uint64(1)<<t.bits-1, uint64(255)
	if t.isWide() {
		target = 0xffff
	}
	switch {
	case t.holdsNumbers():
		scale, err := t.findScale()
		return func(sample uint64) uint16 { return uint16(math.Round(t.number(sample) * scale)) }, err
	case white == target || t.photometric == inPalette:
		return func(sample uint64) uint16 { return uint16(sample) }, nil
	}
	return func(sample uint64) uint16 { return uint16((sample*target + white/2) / white) }, nil
}

func (t *tiff) number(sample uint64) float64 {
	switch {
	case t.sampleFormat == signedSamples:
		return float64(int64(sample) << (64 - t.bits) >> (64 - t.bits))
	case t.sampleFormat != floatSamples:
		return float64(sample)
	case t.bits == 32:
		return float64(math.Float32frombits(uint32(sample)))
	}
	return math.Float64frombits(sample)
}

// findScale follows the rule for arrays: floats from 0 to 1, or whole numbers from 0 to 255.
func (t *tiff) findScale() (float64, error) {
	least, most, whole := math.Inf(1), math.Inf(-1), true
	err := t.eachRow(func(_ image.Point, _, _ int, row []uint64) {
		for _, sample := range row {
			value := t.number(sample)
			least, most, whole = min(least, value), max(most, value), whole && value == math.Trunc(value)
		}
	})
	switch {
	case err != nil:
		return 0, err
	case t.sampleFormat == floatSamples && least >= -UnitSlack && most <= 1+UnitSlack:
		return 255, nil
	case whole && least >= 0 && most <= 255:
		return 1, nil
	}
	return 0, fmt.Errorf("its values run from %.7g to %.7g, so the scale is unclear; "+
		"save floats from 0 to 1, whole numbers from 0 to 255, or unsigned 16 bits", least, most)
}

func (t *tiff) palette() color.Palette {
	palette := make(color.Palette, min(len(t.fields[tagColorMap].raw)/6, 256))
	for i := range palette {
		part := func(n int) uint16 { return uint16(t.value(tagColorMap, n*len(palette)+i, 0)) }
		palette[i] = color.RGBA64{part(0), part(1), part(2), 0xffff}
	}
	return palette
}

// picture wraps pixels that are laid out as layout says.
func (t *tiff) picture(pixels []uint8) image.Image {
	channels, depth := t.layout()
	stride, bounds := t.size.X*channels*depth, image.Rectangle{Max: t.size}
	switch {
	case t.photometric == inPalette:
		return &image.Paletted{Pix: pixels, Stride: stride, Rect: bounds, Palette: t.palette()}
	case t.photometric == inCMYK:
		return &image.CMYK{Pix: pixels, Stride: stride, Rect: bounds}
	case channels == 1 && depth == 1:
		return &image.Gray{Pix: pixels, Stride: stride, Rect: bounds}
	case channels == 1:
		return &image.Gray16{Pix: pixels, Stride: stride, Rect: bounds}
	case t.alpha == straightAlpha && depth == 1:
		return &image.NRGBA{Pix: pixels, Stride: stride, Rect: bounds}
	case t.alpha == straightAlpha:
		return &image.NRGBA64{Pix: pixels, Stride: stride, Rect: bounds}
	case depth == 1:
		return &image.RGBA{Pix: pixels, Stride: stride, Rect: bounds}
	}
	return &image.RGBA64{Pix: pixels, Stride: stride, Rect: bounds}
}
