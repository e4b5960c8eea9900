package gray

import (
	"image"
	"image/color"

	"golang.org/x/image/webp"
)

func decodeWebPConfig(data []byte) (image.Config, error) {
	const flagsAt, animated = 20, 2
	if len(data) > flagsAt && string(data[12:16]) == "VP8X" && data[flagsAt]&animated != 0 {
		return image.Config{}, unsupported("animation")
	}
	return onBytes(webp.DecodeConfig)(data)
}

func decodeWebP(data []byte) (image.Image, error) {
	decoded, err := onBytes(webp.Decode)(data)
	switch lossy := decoded.(type) {
	case *image.YCbCr:
		return fromVideoRange(lossy), nil
	case *image.NYCbCrA:
		picture := fromVideoRange(&lossy.YCbCr)
		for i, alpha := range lossy.A {
			picture.Pix[4*i+3] = alpha
		}
		return picture, nil
	}
	return decoded, err
}

// fromVideoRange gives the colours of a lossy WebP by ITU-R BT.601. Its luma runs from 16 to 235,
// whereas image.YCbCr takes it to run from 0 to 255, as that of JPEG does.
func fromVideoRange(src *image.YCbCr) *image.NRGBA {
	dst, size := image.NewNRGBA(src.Rect), src.Rect.Size()
	narrow := func(fixedPoint int) uint8 { return uint8(min(max((fixedPoint+1<<15)>>16, 0), 255)) }
	for y := range size.Y {
		for x := range size.X {
			// Chroma has half the resolution, and is interpolated between the four nearest samples.
			farX, farY := min(max(x+x%2*2-1, 0), size.X-1), min(max(y+y%2*2-1, 0), size.Y-1)
			near, beside := src.COffset(x, y), src.COffset(farX, y)
			above, across := src.COffset(x, farY), src.COffset(farX, farY)
			chroma := func(c []uint8) int {
				return (9*int(c[near])+3*int(c[beside])+3*int(c[above])+int(c[across])+8)/16 - 128
			}
			luma, cb, cr := 76309*(int(src.Y[src.YOffset(x, y)])-16), chroma(src.Cb), chroma(src.Cr)
			dst.SetNRGBA(x, y, color.NRGBA{
				narrow(luma + 104597*cr), narrow(luma - 25675*cb - 53279*cr), narrow(luma + 132201*cb), 255,
			})
		}
	}
	return dst
}
