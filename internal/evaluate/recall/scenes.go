package recall

import (
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/boost/channels"
	"github.com/gridboost/gridboost/internal/evaluate/detect"
	"github.com/gridboost/gridboost/internal/input/annotated"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// Settings say how to detect, and how to judge the boxes.
type Settings struct {
	// The Neighbors among these are for the average precision, and 0 leaves the hits ungrouped.
	cascade.DetectOptions
	// IoU is the intersection over union from which a box finds an object.
	IoU float64
	// FalsePerImage is the number of false boxes at which the recall is reported.
	FalsePerImage float64
}

// Check reports what is wrong with the settings, by the names of eval's flags.
func (s Settings) Check() error {
	switch {
	case s.Neighbors < 0:
		return fmt.Errorf("--neighbors %d is out of range: give 0 or more", s.Neighbors)
	case !(s.IoU > 0 && s.IoU <= 1):
		return fmt.Errorf("--iou is %v, but it is a share above 0, such as 0.5", s.IoU)
	case !(s.FalsePerImage > 0 && s.FalsePerImage <= 1e6):
		return fmt.Errorf("--false-per-image is %v, but it is a number of boxes above 0, such as 0.5", s.FalsePerImage)
	}
	return s.DetectOptions.Check()
}

// Evaluation is the output of eval for a detector.
type Evaluation struct {
	// Recall is interpolated at FalsePerImage.
	Recall        float64 `json:"recall"`
	FalsePerImage float64 `json:"false_per_image"`
	// Neighbors or MinScore is the setting that finds most within FalsePerImage, or else comes nearest to it.
	Neighbors int      `json:"neighbors,omitempty"`
	MinScore  *float64 `json:"min_score,omitempty"`
	IoU       float64  `json:"iou"`
	Objects   int      `json:"objects"`
	Images    int      `json:"images"`
	// AP is the average precision of the boxes that detect gives.
	AP    float64 `json:"ap"`
	Curve Curve   `json:"curve"`

	missesAt map[int][]miss // are the objects that each point of the curve does not find
	misses   []miss         // are those of the best setting
}

// Measure scans each photo once.
func (s Settings) Measure(d detect.Detector, scenes []annotated.Scene) (_ *Evaluation, err error) {
	e := &Evaluation{FalsePerImage: s.FalsePerImage, IoU: s.IoU, Images: len(scenes), missesAt: map[int][]miss{}}
	var found [][]cascade.Detection
	if d.Cascade != nil {
		found, err = s.byNeighbors(e, d.Cascade, scenes)
	} else {
		found, err = s.byScore(e, d, scenes)
	}
	if err != nil {
		return nil, err
	}
	for _, scene := range scenes {
		e.Objects += len(scene.Objects)
	}
	for i := range e.Curve {
		point := &e.Curve[i]
		point.Recall = float64(point.Found) / float64(e.Objects)
		point.FalsePerImage = float64(point.False) / float64(e.Images)
	}
	best := e.Curve.Best(e.FalsePerImage)
	e.Recall, e.Neighbors, e.MinScore = e.Curve.At(e.FalsePerImage), best.Neighbors, best.MinScore
	e.AP, e.misses = averagePrecision(scenes, found, s.IoU), e.missesAt[slices.Index(e.Curve, best)]
	return e, nil
}

// count adds the boxes of one photo to a point of the curve.
func (e *Evaluation) count(point int, scene annotated.Scene, detections []cascade.Detection) {
	var boxes []image.Rectangle
	for _, d := range detections {
		boxes = append(boxes, d.Box)
	}
	missed, falseBoxes := Truth{Objects: scene.Objects, Ignored: scene.Ignored}.Match(boxes, e.IoU)
	e.Curve[point].Found += len(scene.Objects) - len(missed)
	e.Curve[point].False += falseBoxes
	for _, object := range missed {
		e.missesAt[point] = append(e.missesAt[point], miss{scene.Path, object})
	}
}

// averagePrecision ranks equal scores by the photos' paths, as detect lists a folder.
func averagePrecision(scenes []annotated.Scene, found [][]cascade.Detection, iou float64) float64 {
	byPath := map[string]channels.Scene{}
	for i, scene := range scenes {
		judged := channels.Scene{Objects: scene.Objects, Ignored: scene.Ignored}
		for _, d := range found[i] {
			judged.Found = append(judged.Found, channels.Detection{Box: d.Box, Score: d.Score})
		}
		byPath[scene.Path] = judged
	}
	var sorted []channels.Scene
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		sorted = append(sorted, byPath[path])
	}
	return channels.AveragePrecision(sorted, iou)
}

// Text is the curve as a table, and the setting to use.
func (e *Evaluation) Text() string {
	var text strings.Builder
	best := e.Curve.Best(e.FalsePerImage)
	flag, bestValue := best.setting()
	text.WriteString(flag + "  found  recall  false  per image\n")
	for _, p := range e.Curve {
		_, value := p.setting()
		fmt.Fprintf(&text, "%9s %6d %7.3f %6d %10.2f\n", value, p.Found, p.Recall, p.False, p.FalsePerImage)
	}
	fmt.Fprintf(&text, "\naverage precision %.3f\nrecall %.3f at %g false boxes an image, on %s (IoU %g)\n",
		e.AP, e.Recall, e.FalsePerImage, e.Size(), e.IoU)
	if best.FalsePerImage > e.FalsePerImage {
		text.WriteString("no setting gives so few false boxes: train more stages, or on more backgrounds\n")
	} else {
		fmt.Fprintf(&text, "within that, --%s %s finds most\n", flag, bestValue)
	}
	return text.String()
}

// Size says how much was measured, as in "12 objects in 5 images".
func (e *Evaluation) Size() string {
	return plural.Count(e.Objects, "object") + " in " + plural.Count(e.Images, "image")
}
