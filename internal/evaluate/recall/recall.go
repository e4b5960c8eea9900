// Package recall judges a detector's boxes against annotated ones.
package recall

import (
	"cmp"
	"image"
	"slices"
	"strconv"
)

// Truth is the annotated boxes of one photo.
type Truth struct {
	Objects []image.Rectangle
	// Ignored need not be found, and a box on one of them is not false.
	Ignored []image.Rectangle
}

// Match gives each box in turn the free object that it overlaps most, if their intersection over
// union is at least minOverlap. It returns the objects left over, and counts the boxes left over.
func (t Truth) Match(boxes []image.Rectangle, minOverlap float64) (missed []image.Rectangle, falseBoxes int) {
	missed = slices.Clone(t.Objects)
	for _, box := range boxes {
		best, most := -1, 0.0
		for i, object := range missed {
			if shared := overlap(box, object); shared > most {
				best, most = i, shared
			}
		}
		if best >= 0 && most >= minOverlap {
			missed = slices.Delete(missed, best, best+1)
		} else if !t.ignores(box, minOverlap) {
			falseBoxes++
		}
	}
	return missed, falseBoxes
}

// ignores also covers a box that lies mostly within an ignored one, as a member of a crowd does.
func (t Truth) ignores(box image.Rectangle, minOverlap float64) bool {
	return slices.ContainsFunc(t.Ignored, func(r image.Rectangle) bool {
		return overlap(box, r) >= minOverlap || 2*area(box.Intersect(r)) > area(box)
	})
}

func overlap(a, b image.Rectangle) float64 {
	both := area(a.Intersect(b))
	return float64(both) / float64(area(a)+area(b)-both)
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// Point is the outcome of one setting of the detector.
type Point struct {
	// The setting is Neighbors for a cascade, and MinScore for channel features.
	Neighbors     int      `json:"neighbors,omitempty"`
	MinScore      *float64 `json:"min_score,omitempty"`
	Found         int      `json:"found"`
	False         int      `json:"false"`
	Recall        float64  `json:"recall"`
	FalsePerImage float64  `json:"false_per_image"`
}

// setting returns the flag of detect that gives this point, without its dashes, and its value.
func (p Point) setting() (flag, value string) {
	if p.MinScore != nil {
		return "min-score", strconv.FormatFloat(*p.MinScore, 'g', -1, 64)
	}
	return "neighbors", strconv.Itoa(p.Neighbors)
}

// Curve has a point for each setting, and is not empty.
type Curve []Point

func (c Curve) sorted() Curve {
	return slices.SortedStableFunc(slices.Values(c), func(a, b Point) int {
		return cmp.Or(cmp.Compare(a.FalsePerImage, b.FalsePerImage), cmp.Compare(a.Recall, b.Recall))
	})
}

// At interpolates the recall at a number of false boxes per image. It is 0 if no point has so few.
func (c Curve) At(falsePerImage float64) float64 {
	points := c.sorted()
	above := slices.IndexFunc(points, func(p Point) bool { return p.FalsePerImage > falsePerImage })
	switch above {
	case 0:
		return 0
	case -1:
		return points[len(points)-1].Recall
	}
	low, high := points[above-1], points[above]
	rise, run := high.Recall-low.Recall, high.FalsePerImage-low.FalsePerImage
	return low.Recall + rise*(falsePerImage-low.FalsePerImage)/run
}

// Best is the point that finds most with at most so many false boxes per image, or else the one with the fewest.
func (c Curve) Best(falsePerImage float64) Point {
	points := c.sorted()
	best := points[0]
	for _, p := range points {
		if p.FalsePerImage <= max(falsePerImage, points[0].FalsePerImage) && p.Found > best.Found {
			best = p
		}
	}
	return best
}
