package recall

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/input/annotated"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/plural"
	"github.com/gridboost/gridboost/sched/farm"
)

// neighborCounts are the settings along the curve.
var neighborCounts = []int{50, 30, 20, 15, 12, 10, 8, 6, 5, 4, 3, 2, 1}

// Settings say how to detect, and how to judge the boxes.
type Settings struct {
	cascade.DetectOptions
	// IoU is the intersection over union from which a box finds an object.
	IoU float64
	// FalsePerImage is the number of false boxes at which the recall is reported.
	FalsePerImage float64
}

// Check reports what is wrong with the settings, by the names of eval's flags.
func (s Settings) Check() error {
	switch {
	case !(s.IoU > 0 && s.IoU <= 1):
		return fmt.Errorf("--iou is %v, but it is a share above 0, such as 0.5", s.IoU)
	case !(s.FalsePerImage > 0 && s.FalsePerImage <= 1e6):
		return fmt.Errorf("--false-per-image is %v, but it is a number of boxes above 0, such as 0.5", s.FalsePerImage)
	}
	return s.DetectOptions.Check()
}

// Evaluation is the output of eval for a cascade.
type Evaluation struct {
	// Recall is interpolated at FalsePerImage.
	Recall        float64 `json:"recall"`
	FalsePerImage float64 `json:"false_per_image"`
	// Neighbors is the setting that finds most within FalsePerImage, or else comes nearest to it.
	Neighbors int     `json:"neighbors"`
	IoU       float64 `json:"iou"`
	Objects   int     `json:"objects"`
	Images    int     `json:"images"`
	Curve     Curve   `json:"curve"`

	misses []miss // are the objects that the setting Neighbors does not find
}

// Measure scans each photo once, and groups its hits for every count of neighbours.
func (s Settings) Measure(detector *cascade.Cascade, scenes []annotated.Scene) (*Evaluation, error) {
	e := &Evaluation{FalsePerImage: s.FalsePerImage, IoU: s.IoU, Images: len(scenes)}
	e.Curve = make(Curve, len(neighborCounts))
	missesAt := make([][]miss, len(neighborCounts))
	for _, scene := range scenes {
		photo, err := gray.Load(scene.Path)
		if err != nil {
			return nil, farm.InputError{Err: err}
		}
		hits, err := detector.Hits(photo, s.DetectOptions)
		if err != nil {
			return nil, err
		}
		e.Objects += len(scene.Objects)
		truth := Truth{Objects: scene.Objects, Ignored: scene.Ignored}
		for i, neighbors := range neighborCounts {
			var boxes []image.Rectangle
			for _, group := range cascade.Group(hits, neighbors) {
				boxes = append(boxes, group.Box)
			}
			missed, falseBoxes := truth.Match(boxes, s.IoU)
			e.Curve[i].Found += len(scene.Objects) - len(missed)
			e.Curve[i].False += falseBoxes
			for _, object := range missed {
				missesAt[i] = append(missesAt[i], miss{scene.Path, object})
			}
		}
	}
	for i, neighbors := range neighborCounts {
		point := &e.Curve[i]
		point.Neighbors, point.Recall = neighbors, float64(point.Found)/float64(e.Objects)
		point.FalsePerImage = float64(point.False) / float64(e.Images)
	}
	e.Recall, e.Neighbors = e.Curve.At(e.FalsePerImage), e.Curve.Best(e.FalsePerImage).Neighbors
	e.misses = missesAt[slices.Index(neighborCounts, e.Neighbors)]
	return e, nil
}

// Text is the curve as a table, and the setting to use.
func (e *Evaluation) Text() string {
	var text strings.Builder
	text.WriteString("neighbors  found  recall  false  per image\n")
	for _, p := range e.Curve {
		fmt.Fprintf(&text, "%9d %6d %7.3f %6d %10.2f\n", p.Neighbors, p.Found, p.Recall, p.False, p.FalsePerImage)
	}
	fmt.Fprintf(&text, "\nrecall %.3f at %g false boxes an image, on %s (IoU %g)\n",
		e.Recall, e.FalsePerImage, e.Size(), e.IoU)
	if e.Curve.Best(e.FalsePerImage).FalsePerImage > e.FalsePerImage {
		text.WriteString("no setting gives so few false boxes: train more stages, or on more backgrounds\n")
	} else {
		fmt.Fprintf(&text, "within that, --neighbors %d finds most\n", e.Neighbors)
	}
	return text.String()
}

// Size says how much was measured, as in "12 objects in 5 images".
func (e *Evaluation) Size() string {
	return plural.Count(e.Objects, "object") + " in " + plural.Count(e.Images, "image")
}
