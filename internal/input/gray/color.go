package gray

import (
	"image"
	"image/draw"
)

// LoadColor is Load in colour.
func LoadColor(path string) (image.Image, error) { return load(path, DecodeColor) }

// DecodeColor is Decode in colour. A grey file gives an *image.Gray, a colour JPEG that needs no turning an
// *image.YCbCr, and any other an opaque *image.RGBA.
func DecodeColor(data []byte) (image.Image, error) {
	decoded, turn, err := decodeStored(data)
	if err != nil {
		return nil, err
	}
	switch decoded.(type) {
	case *image.Gray, *image.Gray16:
		return turn.upright(convert(decoded)), nil
	case *image.YCbCr:
		if turn == (orientation{}) {
			return decoded, nil
		}
	}
	return turn.uprightColor(OnWhite(decoded)), nil
}

// OnWhite copies a picture onto a white page that starts at (0, 0).
func OnWhite(picture image.Image) *image.RGBA {
	page := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size()})
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(page, page.Rect, picture, picture.Bounds().Min, draw.Over)
	return page
}

// ResizeColor is Resize for each of red, green and blue.
func ResizeColor(src image.Image, size image.Point) image.Image {
	if plain, isGray := src.(*image.Gray); isGray {
		return Resize(plain, size)
	}
	from, to := OnWhite(src), image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(to, to.Rect, image.White, image.Point{}, draw.Src)
	plane := image.NewGray(from.Rect)
	for channel := range 3 {
		for i := range plane.Pix {
			plane.Pix[i] = from.Pix[4*i+channel]
		}
		for i, level := range Resize(plane, size).Pix {
			to.Pix[4*i+channel] = level
		}
	}
	return to
}
