package gray

import (
	"bytes"
	"image"

	"github.com/bep/imagemeta"
)

// orientation says how to find an upright pixel among the stored ones.
type orientation struct{ transpose, flipX, flipY bool }

var exifOrientations = map[uint16]orientation{
	2: {flipX: true},
	3: {flipX: true, flipY: true},
	4: {flipY: true},
	5: {transpose: true},
	6: {transpose: true, flipY: true},
	7: {transpose: true, flipX: true, flipY: true},
	8: {transpose: true, flipX: true},
}

var formatsWithEXIF = map[string]imagemeta.ImageFormat{
	"JPEG": imagemeta.JPEG, "PNG": imagemeta.PNG, "WebP": imagemeta.WebP,
}

func readOrientation(data []byte, format string) orientation {
	var found orientation
	if format == "TIFF" {
		if t, err := parseTIFF(data); err == nil {
			return exifOrientations[uint16(t.value(tagOrientation, 0, 1))]
		}
	}
	container, ok := formatsWithEXIF[format]
	if !ok {
		return found
	}
	// Like image viewers, show the stored pixels when the metadata is damaged.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:           bytes.NewReader(data),
		ImageFormat: container,
		Sources:     imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Tag == "Orientation" && tag.Namespace == "IFD0"
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			if code, ok := tag.Value.(uint16); ok {
				found = exifOrientations[code]
			}
			return imagemeta.ErrStopWalking
		},
	})
	return found
}

func (o orientation) uprightSize(stored image.Point) image.Point {
	if o.transpose {
		return image.Pt(stored.Y, stored.X)
	}
	return stored
}

func (o orientation) upright(src *image.Gray) *image.Gray {
	if o == (orientation{}) {
		return src
	}
	dst := image.NewGray(image.Rectangle{Max: o.uprightSize(src.Rect.Size())})
	o.turn(dst.Pix, src.Pix, src.Rect.Size(), 1)
	return dst
}

func (o orientation) uprightColor(src *image.RGBA) *image.RGBA {
	if o == (orientation{}) {
		return src
	}
	dst := image.NewRGBA(image.Rectangle{Max: o.uprightSize(src.Rect.Size())})
	o.turn(dst.Pix, src.Pix, src.Rect.Size(), 4)
	return dst
}

// turn copies pixels of so many bytes between images whose rows have no padding.
func (o orientation) turn(dst, src []uint8, stored image.Point, pixelBytes int) {
	size := o.uprightSize(stored)
	for y := range size.Y {
		for x := range size.X {
			fromX, fromY := x, y
			if o.transpose {
				fromX, fromY = y, x
			}
			if o.flipX {
				fromX = stored.X - 1 - fromX
			}
			if o.flipY {
				fromY = stored.Y - 1 - fromY
			}
			for i := range pixelBytes {
				dst[(y*size.X+x)*pixelBytes+i] = src[(fromY*stored.X+fromX)*pixelBytes+i]
			}
		}
	}
}
