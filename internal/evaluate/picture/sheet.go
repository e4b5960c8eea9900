package picture

import (
	"image"
	"image/png"
	"io"

	"golang.org/x/image/draw"
)

const (
	// maxTiles is the most that a sheet shows.
	maxTiles   = 240
	sheetWidth = 1280 // aimed at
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
	sheet := image.NewRGBA(image.Rect(0, 0, margin+max(columns*cell.X, letterSize*len(title)+margin), top+rows*cell.Y+margin))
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
	if t.Frame.Empty() {
		return
	}
	orange, inner := addedTint, onSheet(t.Frame)
	orange.A = 255
	outer := inner.Inset(-frameWidth)
	for y := outer.Min.Y; y < outer.Max.Y; y++ {
		for x := outer.Min.X; x < outer.Max.X; x++ {
			if !image.Pt(x, y).In(inner) {
				sheet.Set(x, y, orange)
			}
		}
	}
}
