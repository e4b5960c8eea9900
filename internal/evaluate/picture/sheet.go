package picture

import (
	"image"
	"image/color"
	"image/png"
	"io"

	"golang.org/x/image/draw"
)

const (
	// maxTiles is the most that a sheet shows.
	maxTiles   = 240
	sheetWidth = 1280 // is approximate, as only whole tiles fit
	frameWidth = 2
	letterSize = 8
)

// Tile is one picture on a sheet.
type Tile struct {
	Picture *image.Gray
	Caption string
	// Frame is drawn in orange, unless it is empty.
	Frame image.Rectangle
}

// Spread picks up to maxTiles indices below count, evenly.
func Spread(count int) []int {
	picked := make([]int, min(count, maxTiles))
	for i := range picked {
		picked[i] = i * count / len(picked)
	}
	return picked
}

// Sheet writes a PNG of tiles under a title. Each is scaled to fit size, in its own shape.
func Sheet(w io.Writer, title string, tiles []Tile, size image.Point) error {
	cell := image.Pt(max(size.X, minTileWidth)+margin, captionHeight+size.Y+margin/2)
	columns := max(1, min(len(tiles), sheetWidth/cell.X))
	rows := (len(tiles) + columns - 1) / columns
	top := margin + captionHeight
	width := margin + max(columns*cell.X, letterSize*len(title)+margin)
	sheet := image.NewRGBA(image.Rect(0, 0, width, top+rows*cell.Y+margin))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	captionAbove(sheet, image.Pt(margin, top), title)
	for i, tile := range tiles {
		corner := image.Pt(margin+i%columns*cell.X, top+i/columns*cell.Y+captionHeight)
		tile.draw(sheet, corner, size)
		// The end of a name tells more than its start.
		caption := []rune(tile.Caption)
		captionAbove(sheet, corner, string(caption[max(0, len(caption)-(cell.X-margin)/letterSize):]))
	}
	return png.Encode(w, sheet)
}

func (t Tile) draw(sheet *image.RGBA, corner, size image.Point) {
	from := t.Picture.Rect
	zoom := min(float64(size.X)/float64(from.Dx()), float64(size.Y)/float64(from.Dy()))
	onSheet := func(r image.Rectangle) image.Rectangle {
		r = r.Intersect(from).Sub(from.Min)
		scaled := func(length int) int { return int(float64(length)*zoom + 0.5) }
		return image.Rect(scaled(r.Min.X), scaled(r.Min.Y), scaled(r.Max.X), scaled(r.Max.Y)).Add(corner)
	}
	scaler := draw.NearestNeighbor
	if zoom < 1 {
		scaler = draw.BiLinear
	}
	scaler.Scale(sheet, onSheet(from), t.Picture, from, draw.Src, nil)
	if !t.Frame.Empty() {
		orange := addedTint
		orange.A = 255
		Frame(sheet, onSheet(t.Frame).Inset(-frameWidth), frameWidth, orange)
	}
}

// Frame draws a border just inside a rectangle.
func Frame(canvas *image.RGBA, outer image.Rectangle, thickness int, ink color.Color) {
	inner := outer.Inset(thickness)
	for _, edge := range []image.Rectangle{
		{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)}, {outer.Min, image.Pt(inner.Min.X, outer.Max.Y)},
		{image.Pt(outer.Min.X, inner.Max.Y), outer.Max}, {image.Pt(inner.Max.X, outer.Min.Y), outer.Max},
	} {
		draw.Draw(canvas, edge, image.NewUniform(ink), image.Point{}, draw.Src)
	}
}
