package recall

import (
	"image"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/evaluate/detect"
	"github.com/gridboost/gridboost/internal/input/annotated"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/sched/farm"
)

// neighborCounts are the settings along the curve of a cascade.
var neighborCounts = []int{50, 30, 20, 15, 12, 10, 8, 6, 5, 4, 3, 2, 1}

// byNeighbors groups each photo's hits for every count of neighbours. It returns the boxes that detect would.
func (s Settings) byNeighbors(
	e *Evaluation, c *cascade.Cascade, scenes []annotated.Scene,
) ([][]cascade.Detection, error) {
	for _, neighbors := range neighborCounts {
		e.Curve = append(e.Curve, Point{Neighbors: neighbors})
	}
	found := make([][]cascade.Detection, len(scenes))
	for i, scene := range scenes {
		photo, err := gray.Load(scene.Path)
		if err != nil {
			return nil, farm.InputError{Err: err}
		}
		hits, err := c.Hits(photo, s.DetectOptions)
		if err != nil {
			return nil, err
		}
		for point, neighbors := range neighborCounts {
			e.count(point, scene, cascade.Group(hits, neighbors))
		}
		for _, d := range cascade.Group(hits, s.Neighbors) {
			d.Box = d.Box.Intersect(photo.Rect)
			found[i] = append(found[i], d)
		}
	}
	return found, nil
}

// byScore is byNeighbors for channel features, whose setting is the least score.
func (s Settings) byScore(
	e *Evaluation, d detect.Detector, scenes []annotated.Scene,
) (_ [][]cascade.Detection, err error) {
	found := make([][]cascade.Detection, len(scenes))
	for i, scene := range scenes {
		if found[i], err = d.Find(scene.Path, s.DetectOptions); err != nil {
			return nil, err
		}
	}
	for point, score := range s.leastScores(scenes, found, d.Channels.MinScore) {
		e.Curve = append(e.Curve, Point{MinScore: &score})
		for i, scene := range scenes {
			e.count(point, scene, detect.AtLeast(found[i], score))
		}
	}
	return found, nil
}

// leastScores returns, from high to low, the suggested score and the lowest ones that stay within some multiples of
// FalsePerImage. Thousandths tell any two scores apart.
func (s Settings) leastScores(scenes []annotated.Scene, found [][]cascade.Detection, suggested float64) []float64 {
	var falseScores []float64
	lowest := suggested
	for i, scene := range scenes {
		left := Truth{Objects: scene.Objects, Ignored: scene.Ignored}
		for _, d := range found[i] {
			var falseBoxes int
			if left.Objects, falseBoxes = left.Match([]image.Rectangle{d.Box}, s.IoU); falseBoxes > 0 {
				falseScores = append(falseScores, d.Score)
			}
			lowest = min(lowest, d.Score)
		}
	}
	slices.Sort(falseScores)
	scores := []float64{suggested, math.Floor(1000*lowest) / 1000}
	for _, multiple := range []float64{0, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10} {
		if first := len(falseScores) - 1 - int(multiple*s.FalsePerImage*float64(len(scenes))); first >= 0 {
			scores = append(scores, (math.Floor(1000*falseScores[first])+1)/1000)
		}
	}
	slices.Sort(scores)
	slices.Reverse(scores)
	return slices.Compact(scores)
}
