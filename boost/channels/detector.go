// Package channels trains and runs detectors on aggregate channel features, which suit most objects better than the
// Haar and LBP cascades of package cascade do. A window of colour and gradient channels slides over a photo at many
// scales, and a soft cascade of boosted trees scores it.
//
// [Train] makes a [Detector] from photos with boxes, [Load] reads one, and [Detector.Detect] finds objects.
// None needs cgo.
package channels

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/aggregate"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/jsonfile"
)

const (
	format = 1
	kind   = "channels"
	// scoreUnit is the sum of leaves that makes a score of 1.
	scoreUnit = 256

	// These limits are far above what is of use.
	minSide, maxSide = 4, 512
	maxContext       = 16
	maxTrees         = 1 << 14
	// No object is sought that is under 1/maxEnlargement of the window's size.
	maxEnlargement = 4
)

// Geometry is where and how a detector looks. The size of a box is the root of its area, in pixels.
type Geometry struct {
	_ struct{} // literals must name their fields

	// Window is the width and the height to which an object is scaled.
	Window [2]int `json:"window"`
	// Cell is the width of the squares over which channels are averaged: 2 or 4 pixels of the window.
	Cell int `json:"cell"`
	// Context is the number of cells around the window that the trees see too. With -1 they see less than the window.
	Context int `json:"context"`
	// MinSize and MaxSize are the range of the boxes' sizes. A MaxSize of zero is no limit.
	MinSize float64 `json:"min_size"`
	MaxSize float64 `json:"max_size"`
	// Overlap is the share of the smaller of two boxes from which the one with the lower score is suppressed.
	Overlap float64 `json:"overlap"`
}

// cells is the size of the window with its context.
func (g Geometry) cells() image.Point {
	along := func(pixels int) int { return (pixels+g.Cell/2)/g.Cell + 2*g.Context }
	return image.Pt(along(g.Window[0]), along(g.Window[1]))
}

// Features is the number of values that the trees choose from.
func (g Geometry) Features() int { return aggregate.Channels * g.cells().X * g.cells().Y }

// size is that of the window.
func (g Geometry) size() float64 { return math.Sqrt(float64(g.Window[0] * g.Window[1])) }

func (g Geometry) check() error {
	switch narrow, wide := min(g.Window[0], g.Window[1]), max(g.Window[0], g.Window[1]); {
	case narrow < minSide || wide > maxSide:
		return fmt.Errorf("a window of %dx%d is out of range: a side has %d to %d pixels",
			g.Window[0], g.Window[1], minSide, maxSide)
	case g.Cell != 2 && g.Cell != 4:
		return fmt.Errorf("a cell has 2 or 4 pixels a side, not %d", g.Cell)
	case g.Context < -1 || g.Context > maxContext || min(g.cells().X, g.cells().Y) < 1:
		return fmt.Errorf("a context of %d cells is out of range: it is from -1 to %d, and must leave a cell",
			g.Context, maxContext)
	case !(g.MinSize >= g.size()/maxEnlargement && g.MinSize <= math.MaxInt32):
		return fmt.Errorf("a least size of %.4g pixels is out of range: a window of %dx%d needs %.4g or more",
			g.MinSize, g.Window[0], g.Window[1], g.size()/maxEnlargement)
	case g.MaxSize != 0 && !(g.MaxSize >= g.MinSize):
		return fmt.Errorf("no size lies between %.4g and %.4g", g.MinSize, g.MaxSize)
	case !(g.Overlap > 0 && g.Overlap <= 1):
		return fmt.Errorf("an overlap of %v is out of range: it is a share, such as 0.65", g.Overlap)
	}
	return nil
}

// Tree has two levels. Node 0 is the root, 1 its left child and 2 its right, and a value under a node's threshold goes
// left. Features count by channel, then row, then column. The leaves go from left to right, in 256ths of a score.
type Tree struct {
	Features   [3]int   `json:"features"`
	Thresholds [3]uint8 `json:"thresholds"`
	Leaves     [4]int16 `json:"leaves"`
}

// Detector is the content of detector.json.
type Detector struct {
	_ struct{} // literals must name their fields

	Geometry
	// Floor rejects a window as soon as its running score is at most this.
	Floor float64 `json:"floor"`
	// MinScore is the suggested least score of a box that is to be shown or used.
	MinScore float64 `json:"min_score"`
	// Validation is nil if there were too few photos to keep some aside.
	Validation *Validation `json:"validation,omitempty"`
	Trees      []Tree      `json:"trees,omitempty"`
}

// Validation is how the detector of the last pass but one did on the photos that it had not learnt from.
type Validation struct {
	_ struct{} // literals must name their fields

	Photos           int     `json:"photos"`
	Objects          int     `json:"objects"`
	AveragePrecision float64 `json:"average_precision"`
	// Precision and Recall are those at Detector.MinScore.
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
}

// Check reports what is out of range.
func (d *Detector) Check() error {
	if err := d.check(); err != nil {
		return err
	}
	switch {
	case len(d.Trees) == 0 || len(d.Trees) > maxTrees:
		return fmt.Errorf("it has %d trees, and a detector has 1 to %d", len(d.Trees), maxTrees)
	case !(math.Abs(d.Floor*scoreUnit) < math.MaxInt16):
		return fmt.Errorf("a floor of %v is out of range: scores lie within ±%d", d.Floor, math.MaxInt16/scoreUnit)
	}
	for i, t := range d.Trees {
		if slices.Min(t.Features[:]) < 0 || slices.Max(t.Features[:]) >= d.Features() {
			return fmt.Errorf("tree %d has the features %v, and the window has 0 to %d",
				i+1, t.Features, d.Features()-1)
		}
	}
	return nil
}

type head struct {
	Format int    `json:"format"`
	Kind   string `json:"kind"`
}

// Encode returns the text of detector.json, with a line for each tree.
func (d *Detector) Encode() ([]byte, error) {
	if err := d.Check(); err != nil {
		return nil, err
	}
	file := struct {
		head
		Detector
	}{head{format, kind}, *d}
	file.Trees = nil
	text, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return nil, err
	}
	text = append(text[:len(text)-len("\n}")], ",\n  \"trees\": ["...)
	for _, t := range d.Trees {
		line, _ := json.Marshal(t) // It has only whole numbers.
		text = fmt.Appendf(text, "\n    %s,", line)
	}
	return append(text[:len(text)-1], "\n  ]\n}\n"...), nil
}

// Decode is the inverse of Encode.
func Decode(text []byte) (*Detector, error) {
	var h head
	if err := jsonfile.Decode(text, &h); err != nil {
		return nil, err
	}
	if h.Kind != kind {
		return nil, errors.New(`it is not a detector: "kind" is not "channels"`)
	}
	if h.Format != format {
		return nil, jsonfile.WrongFormat("detector", h.Format, format)
	}
	// Lists of a fixed length would be cut or filled up in silence.
	var lengths struct {
		Floor *float64
		Trees []struct{ Features, Thresholds, Leaves []int }
	}
	d := new(Detector)
	if err := jsonfile.Decode(text, d); err != nil {
		return nil, err
	}
	if _ = jsonfile.Decode(text, &lengths); lengths.Floor == nil {
		return nil, errors.New(`"floor" is missing`)
	}
	for i, t := range lengths.Trees {
		if len(t.Features) != 3 || len(t.Thresholds) != 3 || len(t.Leaves) != 4 {
			return nil, fmt.Errorf("tree %d does not have 3 features, 3 thresholds and 4 leaves", i+1)
		}
	}
	if err := d.Check(); err != nil {
		return nil, err
	}
	return d, nil
}

// Load reads a detector.json. Its errors name the file.
func Load(path string) (*Detector, error) { return infile.Parse(path, Decode) }
