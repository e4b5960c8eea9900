package channels

import (
	"cmp"
	"image"
	"slices"
)

// Scene is the boxes of one photo, for AveragePrecision. They may come from any detector.
type Scene struct {
	_ struct{} // literals must name their fields

	Objects []image.Rectangle
	// Ignored are crowds and difficult objects. A box that misses all Objects but finds one of these, or lies mostly
	// within one, counts for nothing.
	Ignored []image.Rectangle
	Found   []Detection
}

// point is the precision and the recall of the boxes down to a score.
type point struct{ score, precision, recall float64 }

// AveragePrecision is the area under the curve of precision over recall, as Pascal VOC has it from 2010. A box is
// right if its intersection over union with its nearest object is at least iou, and no better box has that object.
func AveragePrecision(scenes []Scene, iou float64) float64 { return areaUnder(curve(scenes, iou)) }

func curve(scenes []Scene, iou float64) (points []point) {
	type found struct {
		Detection
		scene int
	}
	var all []found
	objects, right := 0, 0
	for i, s := range scenes {
		objects += len(s.Objects)
		for _, d := range s.Found {
			all = append(all, found{d, i})
		}
	}
	slices.SortStableFunc(all, func(a, b found) int { return cmp.Compare(b.Score, a.Score) })
	taken := map[[2]int]bool{}
	for _, f := range all {
		b, s, nearest, most := boxOf(f.Box), scenes[f.scene], [2]int{f.scene, -1}, 0.0
		for i, object := range s.Objects {
			if overlap := b.iou(boxOf(object)); overlap > most {
				nearest[1], most = i, overlap
			}
		}
		if most < iou && b.isIgnored(s.Ignored, iou) {
			continue
		}
		if most >= iou && !taken[nearest] {
			taken[nearest], right = true, right+1
		}
		precision, recall := float64(right)/float64(len(points)+1), float64(right)/float64(max(objects, 1))
		points = append(points, point{f.Score, precision, recall})
	}
	return points
}

func (b box) isIgnored(ignored []image.Rectangle, iou float64) bool {
	return slices.ContainsFunc(ignored, func(r image.Rectangle) bool {
		return b.iou(boxOf(r)) >= iou || 2*b.common(boxOf(r)) > b.area()
	})
}

// areaUnder gives each rise in recall the best precision from there on.
func areaUnder(points []point) (area float64) {
	precision := 0.0
	for i, p := range slices.Backward(points) {
		before := 0.0
		if i > 0 {
			before = points[i-1].recall
		}
		precision = max(precision, p.precision)
		area += float64(precision * (p.recall - before))
	}
	return area
}

// balanced is the point with the best harmonic mean of precision and recall. Its score lies halfway to the next one's,
// or to the floor.
func balanced(points []point, floor float64) (chosen point) {
	most := 0.0
	for i, p := range points {
		next := floor
		if i+1 < len(points) {
			next = points[i+1].score
		}
		if mean := p.precision * p.recall / max(p.precision+p.recall, 1e-9); mean > most && next < p.score {
			chosen, most = point{(p.score + next) / 2, p.precision, p.recall}, mean
		}
	}
	return chosen
}
