package cascade

import (
	"encoding/json"
	"image"
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
)

// Data is what a cascade learns from.
type Data struct {
	_ struct{} // literals must name their fields

	// Positives are crops of the object, at the window's size.
	Positives haar.Images
	// Backgrounds may have any size. Those smaller than the window are of no use.
	Backgrounds []Background
}

func (d *Data) window() image.Point { return image.Pt(d.Positives.Width, d.Positives.Height) }

// Background is a picture from which negatives are drawn.
type Background struct {
	Picture *image.Gray
	// Objects are the places, from the picture's top left, that no negative may touch.
	Objects []image.Rectangle
}

// header is the data without its pixels. Its JSON, in which a point has X and Y and a rectangle Min
// and Max, is hashed into a checkpoint's identity, so the names and the order must not change.
type header struct {
	Window  image.Point         `json:"Window"`
	Sizes   []image.Point       `json:"Sizes"`
	Objects [][]image.Rectangle `json:"Objects"`
}

// pack lays the data out for the other ranks: its header, the positives, then each background.
func (d *Data) pack() ([][]byte, error) {
	h := header{Window: d.window()}
	parts := [][]byte{nil, d.Positives.Pixels}
	for _, b := range d.Backgrounds {
		size, pixels := b.Picture.Rect.Size(), b.Picture.Pix
		if b.Picture.Stride != size.X {
			pixels = nil
			for y := range size.Y {
				pixels = append(pixels, b.Picture.Pix[y*b.Picture.Stride:][:size.X]...)
			}
		}
		h.Sizes, h.Objects = append(h.Sizes, size), append(h.Objects, b.Objects)
		parts = append(parts, pixels[:size.X*size.Y])
	}
	var err error
	parts[0], err = json.Marshal(h)
	return parts, err
}

func unpack(parts [][]byte) (*Data, error) {
	var h header
	if err := json.Unmarshal(parts[0], &h); err != nil {
		return nil, err
	}
	d := &Data{Positives: haar.Images{Width: h.Window.X, Height: h.Window.Y, Pixels: parts[1]}}
	for i, size := range h.Sizes {
		picture := &image.Gray{Pix: parts[2+i], Stride: size.X, Rect: image.Rectangle{Max: size}}
		d.Backgrounds = append(d.Backgrounds, Background{picture, h.Objects[i]})
	}
	return d, nil
}

// mirrored flips each row.
func mirrored(pixels []uint8, width int) []uint8 {
	flipped := slices.Clone(pixels)
	for row := range slices.Chunk(flipped, width) {
		slices.Reverse(row)
	}
	return flipped
}

// withMirrors adds the mirror image of each unpadded background.
func withMirrors(backgrounds []Background) []Background {
	all := slices.Clone(backgrounds)
	for _, b := range backgrounds {
		picture, width := *b.Picture, b.Picture.Stride
		picture.Pix = mirrored(picture.Pix, max(width, 1))
		twin := Background{Picture: &picture}
		for _, r := range b.Objects {
			twin.Objects = append(twin.Objects, image.Rect(width-r.Max.X, r.Min.Y, width-r.Min.X, r.Max.Y))
		}
		all = append(all, twin)
	}
	return all
}
