package annotated

import (
	"image"

	"github.com/gridboost/gridboost/internal/input/gray"
)

// photo is an image file with what its annotations say, in any format.
type photo struct {
	path string
	// place is where the annotations name it; it is empty for a file found in a folder.
	place string
	// declared is the size that the annotations give it, if they do.
	declared image.Point
	boxes    []box
	// isCrop says that the whole image is the object.
	isCrop bool
	// listed says that it is among the backgrounds of Source.Neg.
	listed bool

	header gray.Header
	err    error // from finding or reading the file
}

// box is an object as annotated.
type box struct {
	left, top, right, bottom float64
	// relative says that the edges are shares of the photo's size.
	relative bool
	class    class
	// ignored marks a crowd or a difficult object, which is neither positive nor negative.
	ignored bool
	place   string

	// rect is the box in the upright photo's pixels, and may leave it.
	rect image.Rectangle
	// usable says that the box gives a positive.
	usable bool
}

// class is a category. Formats give it a name, a number, both or neither.
type class struct{ name, number string }

func (p *photo) bounds() image.Rectangle { return image.Rectangle{Max: p.header.Size()} }

// objects are the parts of the photo that its boxes cover.
func (p *photo) objects() (rects []image.Rectangle) {
	for _, b := range p.boxes {
		if r := p.covered(b); !r.Empty() {
			rects = append(rects, r)
		}
	}
	return rects
}

// covered is the part of the photo under a box. A box without width or height still marks an object.
func (p *photo) covered(b box) image.Rectangle {
	r := image.Rectangle{b.rect.Min, image.Pt(max(b.rect.Max.X, b.rect.Min.X+1), max(b.rect.Max.Y, b.rect.Min.Y+1))}
	return r.Intersect(p.bounds())
}

// hasRoom is false if one box alone leaves no room for a window beside it.
func (p *photo) hasRoom(window image.Point) bool {
	size := p.header.Size()
	for _, r := range p.objects() {
		if max(r.Min.X, size.X-r.Max.X) < window.X && max(r.Min.Y, size.Y-r.Max.Y) < window.Y {
			return false
		}
	}
	return true
}
