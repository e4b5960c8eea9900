package annotated

import (
	"image"
	"slices"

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
	// split is the held-out split that it belongs to, if any.
	split string
	// guess says how the file was chosen, if its name could mean another.
	guess error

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

// boxLayout says what the four numbers of a box are.
type boxLayout int

const (
	twoCorners boxLayout = iota
	cornerAndSize
	centreAndSize
)

func (l boxLayout) box(n []float64) box {
	switch l {
	case cornerAndSize:
		return box{left: n[0], top: n[1], right: n[0] + n[2], bottom: n[1] + n[3]}
	case centreAndSize:
		return box{left: n[0] - n[2]/2, top: n[1] - n[3]/2, right: n[0] + n[2]/2, bottom: n[1] + n[3]/2}
	default:
		return box{left: n[0], top: n[1], right: n[2], bottom: n[3]}
	}
}

// boxAround returns the bounds of points, which are given as x, y, x, y and so on.
func boxAround(n []float64) box {
	b := box{left: n[0], top: n[1], right: n[0], bottom: n[1]}
	for corner := range slices.Chunk(n, 2) {
		b.left, b.right = min(b.left, corner[0]), max(b.right, corner[0])
		b.top, b.bottom = min(b.top, corner[1]), max(b.bottom, corner[1])
	}
	return b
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
