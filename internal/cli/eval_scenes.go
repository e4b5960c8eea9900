package cli

import (
	"fmt"
	"image"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/evaluate/recall"
	"github.com/gridboost/gridboost/internal/input/annotated"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// neighborCounts are the settings along the curve.
var neighborCounts = []int{50, 30, 20, 15, 12, 10, 8, 6, 5, 4, 3, 2, 1}

// sceneJudge is the flags of eval for a cascade.
type sceneJudge struct {
	cascadePath, plot, misses string
	scenes                    sampleFlags
	minOverlap, falsePerImage float64
	options                   cascade.DetectOptions
}

// sceneEvaluation is the output of eval for a cascade.
type sceneEvaluation struct {
	// Recall is interpolated at FalsePerImage.
	Recall        float64 `json:"recall"`
	FalsePerImage float64 `json:"false_per_image"`
	// Neighbors is the setting that finds most within FalsePerImage, or else comes nearest to it.
	Neighbors int          `json:"neighbors"`
	IoU       float64      `json:"iou"`
	Objects   int          `json:"objects"`
	Images    int          `json:"images"`
	Curve     recall.Curve `json:"curve"`
}

func (j *sceneJudge) register(flags *pflag.FlagSet) {
	flags.StringVar(&j.cascadePath, "cascade", "", "instead of --model: a cascade's XML `file`")
	flags.StringVar(&j.scenes.Pos, "scenes", "", "and the `path` of annotations: info.dat, YOLO, COCO, Pascal VOC or lines of corners")
	j.scenes.registerChoice(flags)
	flags.Float64Var(&j.minOverlap, "iou", 0.3, "the intersection over union from which a box finds an object")
	flags.Float64Var(&j.falsePerImage, "false-per-image", 0.5, "the `number` of false boxes at which to report the recall")
	addScale(flags, &j.options.Scale)
	addPlot(flags, &j.plot, "recall against false boxes")
	flags.StringVar(&j.misses, "misses", "", "a PNG `file` for a picture of the objects that were missed")
}

func (j *sceneJudge) validate() error {
	switch {
	case !(j.minOverlap > 0 && j.minOverlap <= 1):
		return fmt.Errorf("--iou is %v, but it is a share above 0, such as 0.5", j.minOverlap)
	case !(j.falsePerImage > 0 && j.falsePerImage <= 1e6):
		return fmt.Errorf("--false-per-image is %v, but it is a number of boxes above 0, such as 0.5", j.falsePerImage)
	case j.plot != "":
		if _, err := recall.PlotFormat(j.plot); err != nil {
			return fmt.Errorf("--plot: %w", err)
		}
	}
	return j.options.Check()
}

func (j *sceneJudge) load(out string) (*cascade.Cascade, *annotated.Scenes, error) {
	if err := j.validate(); err != nil {
		return nil, nil, err
	}
	outputs := []namedPath{{"--out", out}, {"--plot", j.plot}, {"--misses", j.misses}}
	if err := checkOutputs([]namedPath{{"--cascade", j.cascadePath}, {"--scenes", j.scenes.Pos}}, outputs...); err != nil {
		return nil, nil, err
	}
	detector, err := cascade.Read(j.cascadePath)
	if err != nil {
		return nil, nil, err
	}
	scenes, err := annotated.LoadScenes(j.scenes.Source)
	if err != nil {
		return nil, nil, err
	}
	return detector, scenes, checkNoneIsRead(scenes.Files, outputs...)
}

func (p *process) evalScenes(j *sceneJudge, result resultFlags) error {
	detector, scenes, err := j.load(result.out)
	if err != nil {
		return badInput(err)
	}
	p.warn(scenes.Warnings...)
	e, misses, err := j.measure(detector, scenes.Photos)
	if err != nil {
		return err
	}
	err = p.writeResult(result, e, e.print)
	if err == nil && j.plot != "" {
		format, _ := recall.PlotFormat(j.plot) // checked before the work
		title := fmt.Sprintf("%s: %s in %s", filepath.Base(j.cascadePath), counted(e.Objects, "object"), counted(e.Images, "image"))
		err = safefile.Write(j.plot, func(w io.Writer) error { return e.Curve.Plot(w, format, title, e.FalsePerImage) })
	}
	if err == nil && j.misses != "" {
		err = safefile.Write(j.misses, func(w io.Writer) error { return drawMisses(w, misses, e.Neighbors) })
	}
	return err
}

// measure scans each photo once, and groups its hits for every count. The misses are those at e.Neighbors.
func (j *sceneJudge) measure(detector *cascade.Cascade, scenes []annotated.Scene) (e sceneEvaluation, misses []miss, err error) {
	e = sceneEvaluation{FalsePerImage: j.falsePerImage, IoU: j.minOverlap, Images: len(scenes), Curve: make(recall.Curve, len(neighborCounts))}
	missesAt := make([][]miss, len(neighborCounts))
	for _, scene := range scenes {
		photo, err := gray.Load(scene.Path)
		if err != nil {
			return e, nil, badInput(err)
		}
		hits, err := detector.Hits(photo, j.options)
		if err != nil {
			return e, nil, err
		}
		e.Objects += len(scene.Objects)
		truth := recall.Truth{Objects: scene.Objects, Ignored: scene.Ignored}
		for i, neighbors := range neighborCounts {
			var boxes []image.Rectangle
			for _, group := range cascade.Group(hits, neighbors) {
				boxes = append(boxes, group.Box)
			}
			missed, falseBoxes := truth.Match(boxes, j.minOverlap)
			e.Curve[i].Found += len(scene.Objects) - len(missed)
			e.Curve[i].False += falseBoxes
			for _, object := range missed {
				missesAt[i] = append(missesAt[i], miss{scene.Path, object})
			}
		}
	}
	for i, neighbors := range neighborCounts {
		point := &e.Curve[i]
		point.Neighbors, point.Recall, point.FalsePerImage = neighbors, float64(point.Found)/float64(e.Objects), float64(point.False)/float64(e.Images)
	}
	e.Recall, e.Neighbors = e.Curve.At(e.FalsePerImage), e.Curve.Best(e.FalsePerImage).Neighbors
	return e, missesAt[slices.Index(neighborCounts, e.Neighbors)], nil
}

func (e sceneEvaluation) print(w io.Writer) error {
	var text strings.Builder
	text.WriteString("neighbors  found  recall  false  per image\n")
	for _, p := range e.Curve {
		fmt.Fprintf(&text, "%9d %6d %7.3f %6d %10.2f\n", p.Neighbors, p.Found, p.Recall, p.False, p.FalsePerImage)
	}
	fmt.Fprintf(&text, "\nrecall %.3f at %g false boxes an image, on %s in %s (IoU %g)\n", e.Recall, e.FalsePerImage, counted(e.Objects, "object"), counted(e.Images, "image"), e.IoU)
	if e.Curve.Best(e.FalsePerImage).FalsePerImage > e.FalsePerImage {
		text.WriteString("no setting gives so few false boxes: train more stages, or on more backgrounds\n")
	} else {
		fmt.Fprintf(&text, "within that, --neighbors %d finds most\n", e.Neighbors)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
