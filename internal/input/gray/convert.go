package gray

import (
	"image"
	"image/color"
)

// Luma is the grey level of a colour, with the weights of ITU-R BT.601 in 15 bits.
func Luma(red, green, blue uint8) uint8 {
	return uint8((9798*uint32(red) + 19235*uint32(green) + 3735*uint32(blue) + 1<<14) >> 15)
}

// OverWhite is the level that a translucent pixel shows on a white page.
func OverWhite(level, alpha uint8) uint8 {
	return uint8((uint32(level)*uint32(alpha) + 255*uint32(255-alpha) + 127) / 255)
}

func convert(src image.Image) *image.Gray {
	bounds := src.Bounds()
	dst := image.NewGray(image.Rectangle{Max: bounds.Size()})
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		row := dst.Pix[(y-bounds.Min.Y)*dst.Stride:][:dst.Stride]
		switch src := src.(type) {
		case *image.Gray:
			copy(row, src.Pix[src.PixOffset(bounds.Min.X, y):])
		case *image.YCbCr: // a JPEG stores its luma
			copy(row, src.Y[src.YOffset(bounds.Min.X, y):])
		case *image.RGBA:
			for x := range row {
				if c := src.RGBAAt(bounds.Min.X+x, y); c.A == 255 {
					row[x] = Luma(c.R, c.G, c.B)
				} else {
					row[x] = level(c)
				}
			}
		default:
			for x := range row {
				row[x] = level(src.At(bounds.Min.X+x, y))
			}
		}
	}
	return dst
}

func level(c color.Color) uint8 {
	if plain, ok := c.(color.NRGBA); ok {
		return OverWhite(Luma(plain.R, plain.G, plain.B), plain.A)
	}
	wide := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	narrow := func(sample uint16) uint8 { return rescale(int(sample), 0xffff) }
	return OverWhite(Luma(narrow(wide.R), narrow(wide.G), narrow(wide.B)), narrow(wide.A))
}

// rescale maps 0..white to the nearest of 0..255.
func rescale(sample, white int) uint8 {
	return uint8((sample*255 + white/2) / white)
}
