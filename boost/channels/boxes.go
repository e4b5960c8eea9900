package channels

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// box has edges that need not be whole. Its products are converted, which prevents a fused multiply-add.
type box struct{ left, top, right, bottom float64 }

func boxOf(r image.Rectangle) box {
	return box{float64(r.Min.X), float64(r.Min.Y), float64(r.Max.X), float64(r.Max.Y)}
}

func (b box) rounded() image.Rectangle {
	whole := func(x float64) int { return int(math.Round(x)) }
	return image.Rect(whole(b.left), whole(b.top), whole(b.right), whole(b.bottom))
}

func (b box) area() float64 { return float64(max(0, b.right-b.left) * max(0, b.bottom-b.top)) }

func (b box) common(other box) float64 {
	if b.left >= other.right || other.left >= b.right || b.top >= other.bottom || other.top >= b.bottom {
		return 0
	}
	b.left, b.top = max(b.left, other.left), max(b.top, other.top)
	b.right, b.bottom = min(b.right, other.right), min(b.bottom, other.bottom)
	return b.area()
}

// iou is the intersection over the union.
func (b box) iou(other box) float64 {
	common := b.common(other)
	return common / max(b.area()+other.area()-common, 1e-9)
}

// overlap is the share of the smaller box that both have.
func (b box) overlap(other box) float64 {
	return b.common(other) / max(min(b.area(), other.area()), 1e-9)
}

// placement is a window on a photo: its centre, and the width of its pixels. It is stored in checkpoints.
type placement struct{ X, Y, Step float32 }

func (g Geometry) boxAt(p placement) box {
	halfX, halfY := float64(float64(p.Step)*float64(g.Window[0])/2), float64(float64(p.Step)*float64(g.Window[1])/2)
	return box{float64(p.X) - halfX, float64(p.Y) - halfY, float64(p.X) + halfX, float64(p.Y) + halfY}
}

// hit is a window that the soft cascade has not rejected.
type hit struct {
	placement
	Score int16
}

// byScore is a total order, with the highest score first.
func byScore(a, b hit) int {
	switch {
	case a.Score != b.Score:
		return int(b.Score) - int(a.Score)
	case a.Step != b.Step:
		return cmp.Compare(a.Step, b.Step)
	case a.Y != b.Y:
		return cmp.Compare(a.Y, b.Y)
	}
	return cmp.Compare(a.X, b.X)
}

// maxHits bounds the time and the memory for one photo.
const maxHits = 1 << 15

// best sorts hits, and returns up to maxHits.
func best(hits []hit) []hit {
	slices.SortFunc(hits, byScore)
	return hits[:min(len(hits), maxHits)]
}

// suppress keeps each of the sorted hits that no better one overlaps, up to a number.
func (g Geometry) suppress(hits []hit, most int) (kept []hit) {
	var boxes []box
	for _, h := range hits {
		if len(kept) == most {
			break
		}
		b := g.boxAt(h.placement)
		covers := func(better box) bool { return b.common(better) > 0 && b.overlap(better) >= g.Overlap }
		if !slices.ContainsFunc(boxes, covers) {
			kept, boxes = append(kept, h), append(boxes, b)
		}
	}
	return kept
}

// refine moves a hit to the mean of the sorted hits that are nearly as good and in nearly the same place.
// That is finer than the steps between windows.
func (g Geometry) refine(h hit, hits []hit, floor int16) hit {
	const leastIoU = 0.5
	var x, y, step, total float64
	b, least := g.boxAt(h.placement), (int(h.Score)+int(floor))/2
	for _, other := range hits {
		weight := float64(int(other.Score) - least)
		if weight <= 0 {
			break
		}
		if near := g.boxAt(other.placement); b.common(near) > 0 && b.iou(near) >= leastIoU {
			x, y = x+float64(weight*float64(other.X)), y+float64(weight*float64(other.Y))
			step, total = step+float64(weight*float64(other.Step)), total+weight
		}
	}
	if total > 0 {
		h.placement = placement{float32(x / total), float32(y / total), float32(step / total)}
	}
	return h
}
