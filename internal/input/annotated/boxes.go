package annotated

import (
	"fmt"
	"image"
	"math"
	"slices"
)

const (
	// minBoxSide is the least that shows anything of an object.
	minBoxSide = 4
	// aspectSlack is how far resizing may change a photo's shape by rounding.
	aspectSlack = 0.02
)

// placeBoxes turns the boxes as annotated into pixels of the upright photo.
func (log *problemLog) placeBoxes(p *photo) {
	size := p.header.Size()
	scaleX, scaleY, onStored := 1.0, 1.0, false
	switch p.declared {
	case image.Point{}, size:
	case p.header.Stored: // the annotation tool did not apply the EXIF rotation
		onStored = true
	default:
		scaleX, scaleY = float64(size.X)/float64(p.declared.X), float64(size.Y)/float64(p.declared.Y)
		problem := fmt.Errorf("%s: it gives the size %s, but %s is %s",
			p.place, sizeText(p.declared), p.path, sizeText(size))
		if math.Abs(scaleX/scaleY-1) > aspectSlack {
			log.fail(OtherSize, fmt.Errorf("%w, so the boxes cannot be placed", problem))
			p.boxes = nil
			return
		}
		log.warn(OtherSize, fmt.Errorf("%w; the boxes are scaled with it", problem))
	}
	p.boxes = slices.DeleteFunc(p.boxes, func(b box) bool {
		inverted := b.right < b.left || b.bottom < b.top
		if inverted {
			log.fail(Malformed, fmt.Errorf("%s: the box has a negative width or height", b.place))
		}
		return inverted
	})
	for i := range p.boxes {
		b := &p.boxes[i]
		if b.relative {
			scaleX, scaleY = float64(size.X), float64(size.Y)
		}
		b.rect = image.Rect(pixel(b.left*scaleX), pixel(b.top*scaleY), pixel(b.right*scaleX), pixel(b.bottom*scaleY))
		if onStored {
			b.rect = p.header.Upright(b.rect)
		}
	}
}

func pixel(coordinate float64) int {
	return int(math.Round(min(max(coordinate, -maxCoordinate), maxCoordinate)))
}

// markUsableBoxes marks the boxes that give positives.
func (log *problemLog) markUsableBoxes(p *photo) {
	for i := range p.boxes {
		b := &p.boxes[i]
		inside := b.rect.Intersect(p.bounds())
		switch {
		case b.ignored:
		case 2*area(inside.Size()) < area(b.rect.Size()):
			log.warn(Outside, fmt.Errorf("%s lies mostly outside %s (%s), and is left out",
				b, p.path, sizeText(p.header.Size())))
		case min(inside.Dx(), inside.Dy()) < minBoxSide:
			log.warn(Tiny, fmt.Errorf("%s has a side under %d pixels, and is left out", b, minBoxSide))
		case inside != b.rect:
			log.warn(Clipped, fmt.Errorf("%s crosses the edge of %s (%s), and is clipped",
				b, p.path, sizeText(p.header.Size())))
			fallthrough
		default:
			b.usable = true
		}
	}
}

func (b *box) String() string {
	return fmt.Sprintf("%s: the box of %s at (%d, %d)", b.place, sizeText(b.rect.Size()), b.rect.Min.X, b.rect.Min.Y)
}

func area(size image.Point) int { return size.X * size.Y }

func sizeText(size image.Point) string { return fmt.Sprintf("%dx%d", size.X, size.Y) }
