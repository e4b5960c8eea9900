// Package picture draws what a model has learnt, and sheets of crops.
package picture

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"slices"
	"strconv"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/input/imageset"
)

const (
	maxFeatures   = 24
	maxColumns    = 6
	tileSide      = 192 // is approximate, as the zoom is a whole number
	margin        = 12
	captionHeight = 20
	minTileWidth  = 32 // leaves room for a caption
)

// Orange and blue stay apart on any grey, also for colour-blind readers.
var (
	addedTint      = color.NRGBA{R: 255, G: 140, A: 130}
	subtractedTint = color.NRGBA{G: 110, B: 255, A: 130}
)

// Model is Features for the stumps of a model.
func Model(w io.Writer, set *imageset.Set, model *boost.Model) error {
	var features [][][5]int
	for stump := range model.Nodes() {
		features = append(features, stump.Feature.UprightRects())
	}
	return Features(w, set, features)
}

// Features writes a PNG sheet of the first 24 features, numbered from 1, each
// over the mean positive image of set. A feature is a list of rectangles
// (x, y, width, height, weight) whose weights add up where they overlap; pixels
// that it adds are orange and those that it subtracts are blue.
func Features(w io.Writer, set *imageset.Set, features [][][5]int) error {
	if set.Len() == 0 {
		return errors.New("there are no images to draw features on")
	}
	features = features[:min(len(features), maxFeatures)]
	mean := meanPositive(set)
	zoom := max(1, tileSide/max(set.Width, set.Height))
	tile := mean.Rect.Size().Mul(zoom)
	cell := image.Pt(max(tile.X, minTileWidth)+margin, captionHeight+tile.Y+margin)
	if len(features) == 0 {
		features = [][][5]int{nil} // the mean image alone
	}
	columns := min(len(features), maxColumns)
	rows := (len(features) + columns - 1) / columns

	sheet := image.NewRGBA(image.Rect(0, 0, margin+columns*cell.X, margin+rows*cell.Y))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for i, feature := range features {
		tinted, err := tint(mean, feature)
		if err != nil {
			return fmt.Errorf("feature %d: %w", i+1, err)
		}
		corner := image.Pt(margin+i%columns*cell.X, margin+i/columns*cell.Y+captionHeight)
		draw.NearestNeighbor.Scale(sheet, image.Rectangle{Max: tile}.Add(corner), tinted, tinted.Rect, draw.Src, nil)
		captionAbove(sheet, corner, strconv.Itoa(i+1))
	}
	return png.Encode(w, sheet)
}

// meanPositive averages the positive images, or all if there are none. It
// stretches the contrast, which averaging washes out.
func meanPositive(set *imageset.Set) *image.Gray {
	sums := make([]int64, set.Width*set.Height)
	hasPositives := slices.Contains(set.Positive, true)
	for i := range set.Len() {
		if hasPositives && !set.Positive[i] {
			continue
		}
		for position, pixel := range set.Image(i) {
			sums[position] += int64(pixel)
		}
	}
	mean := image.NewGray(image.Rect(0, 0, set.Width, set.Height))
	darkest, brightest := slices.Min(sums), slices.Max(sums)
	for position, sum := range sums {
		mean.Pix[position] = 128
		if brightest > darkest {
			mean.Pix[position] = uint8((sum - darkest) * 255 / (brightest - darkest))
		}
	}
	return mean
}

func tint(mean *image.Gray, feature [][5]int) (*image.RGBA, error) {
	weights := make([]int, len(mean.Pix))
	for _, rect := range feature {
		area := image.Rect(rect[0], rect[1], rect[0]+rect[2], rect[1]+rect[3])
		if !area.In(mean.Rect) {
			return nil, fmt.Errorf("the rectangle %v leaves the %dx%d window", rect[:4], mean.Rect.Dx(), mean.Rect.Dy())
		}
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				weights[mean.PixOffset(x, y)] += rect[4]
			}
		}
	}
	overlay := image.NewNRGBA(mean.Rect)
	for position, weight := range weights {
		x, y := position%mean.Stride, position/mean.Stride
		if weight > 0 {
			overlay.SetNRGBA(x, y, addedTint)
		} else if weight < 0 {
			overlay.SetNRGBA(x, y, subtractedTint)
		}
	}
	tinted := image.NewRGBA(mean.Rect)
	draw.Draw(tinted, tinted.Rect, mean, image.Point{}, draw.Src)
	draw.Draw(tinted, tinted.Rect, overlay, image.Point{}, draw.Over)
	return tinted, nil
}

func captionAbove(sheet *image.RGBA, corner image.Point, text string) {
	pen := font.Drawer{Dst: sheet, Src: image.Black, Face: inconsolata.Bold8x16, Dot: fixed.P(corner.X, corner.Y-5)}
	pen.DrawString(text)
}
