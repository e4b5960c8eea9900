package boost

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/haarpool"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/lbppool"
	"github.com/gridboost/gridboost/boost/lbp"
	"github.com/gridboost/gridboost/internal/sys/jsonfile"
)

// The exported Stump has fields for each family of features. Only this file asks which are set.

// Stump gives Below when its feature's value is less than Threshold, or its code is among
// Codes, or its category among Categories, and else Above.
type Stump struct {
	Feature    Feature  `json:"feature"`
	Threshold  float64  `json:"threshold"`
	Codes      *CodeSet `json:"codes,omitempty"`
	Categories []string `json:"categories,omitzero"`
	// Missing is the side of a table's missing values.
	Missing Side `json:"missing,omitempty"`
	// Class is the one whose score it adds to, if there are more than two.
	Class *string `json:"class,omitempty"`
	// Below and Above are the votes.
	Below float64 `json:"below"`
	Above float64 `json:"above"`
	// Error is the weighted error in its round, of the whole tree if it is the root of one.
	Error float64 `json:"error"`
	// IfBelow and IfAbove, if set, are subtrees that vote in place of Below and Above. They have no Class or Error.
	IfBelow *Stump `json:"if_below,omitempty"`
	IfAbove *Stump `json:"if_above,omitempty"`
}

// IsTree reports whether it has a subtree.
func (s *Stump) IsTree() bool { return s.IfBelow != nil || s.IfAbove != nil }

// IsConstant reports whether it votes alike on both sides, and so does not need its feature.
func (s *Stump) IsConstant() bool { return s.Below == s.Above && !s.IsTree() }

func (s *Stump) side(below bool) (vote float64, subtree *Stump) {
	if below {
		return s.Below, s.IfBelow
	}
	return s.Above, s.IfAbove
}

// CodeSet is a set of LBP codes, as an array of eight uint32: code c is bit c%32 of word c/32.
// Its method Has(code uint8) reports whether a code is in it.
type CodeSet = kernel.CodeSet

// Side is one of a stump's two.
type Side string

// The sides.
const (
	Below Side = "below"
	Above Side = "above"
)

// Feature is what a stump measures. It has one of Rects, LBP and Column.
type Feature struct {
	Rects haar.Feature `json:"rects,omitempty"`
	// Tilted turns the rectangles by 45 degrees.
	Tilted bool `json:"tilted,omitempty"`
	// LBP takes the place of rectangles.
	LBP *lbp.Feature `json:"lbp,omitempty"`
	// Column names a table's column.
	Column *string `json:"column,omitempty"`
}

// UprightRects approximates any image feature with upright, weighted rectangles, for drawing: a tilted one
// pixel by pixel, and an LBP grid as its centre against the rest.
func (f Feature) UprightRects() (rects [][5]int) {
	if f.LBP != nil {
		x, y, w, h := f.LBP[0], f.LBP[1], f.LBP[2], f.LBP[3]
		return [][5]int{{x, y, 3 * w, 3 * h, -1}, {x + w, y + h, w, h, 2}}
	}
	for _, r := range f.Rects {
		if !f.Tilted {
			rects = append(rects, r)
			continue
		}
		for along := range r[2] {
			for across := range r[3] {
				rects = append(rects, [5]int{r[0] - 1 + along - across, r[1] + along + across, 1, 2, r[4]})
			}
		}
	}
	return rects
}

func (s *Stump) isBelow(window *haarpool.Window, width int) bool {
	if grid := s.Feature.LBP; grid != nil {
		return s.Codes.Has(lbppool.Code(window.Integral(false), new(lbppool.Corners(*grid, width+1))))
	}
	return float64(window.Value(s.Feature.Rects, s.Feature.Tilted)) < s.Threshold
}

// decodeStump reads a node of a tree, whose root has depth 1.
func (m *Model) decodeStump(s *Stump, text []byte, depth int) error {
	// JSON has no NaN, so one that is left marks a missing field.
	raw := struct {
		Stump
		IfBelow json.RawMessage `json:"if_below"`
		IfAbove json.RawMessage `json:"if_above"`
		Codes   []float64       `json:"codes"`
		Feature struct {
			Rects  [][]float64
			Tilted bool
			LBP    []float64
			Column *string
		} `json:"feature"`
	}{Stump: Stump{Threshold: math.NaN(), Below: math.NaN(), Above: math.NaN()}}
	if err := jsonfile.DecodeStrictly(text, &raw); err != nil {
		return err
	}
	*s = raw.Stump
	var errBelow, errAbove error
	s.IfBelow, errBelow = m.decodeSubtree("if_below", raw.IfBelow, depth+1)
	s.IfAbove, errAbove = m.decodeSubtree("if_above", raw.IfAbove, depth+1)
	if err := cmp.Or(errBelow, errAbove); err != nil {
		return err
	}
	f, hasVotes := raw.Feature, !math.IsNaN(s.Below) && !math.IsNaN(s.Above)
	s.Feature = Feature{Column: f.Column, Tilted: f.Tilted}
	switch {
	case m.IsTable() && (f.Column == nil || f.LBP != nil || f.Rects != nil || f.Tilted || raw.Codes != nil):
		return errors.New(`a model without a "window" needs a "feature" with only a "column"`)
	case m.IsTable():
		return m.checkColumnStump(s, depth)
	case f.Column != nil || s.Categories != nil || s.Missing != "" || s.Class != nil:
		return errors.New(`a model with a "window" takes no columns`)
	case hasVotes && f.LBP != nil && raw.Codes != nil && len(f.Rects) == 0:
		return m.decodeLBP(s, f.LBP, raw.Codes)
	case hasVotes && f.LBP == nil && raw.Codes == nil && len(f.Rects) > 0 && !math.IsNaN(s.Threshold):
		return m.decodeHaar(s, f.Rects)
	}
	return errors.New(`it needs "below", "above", and either "threshold" and a "feature" with "rects", ` +
		`or "codes" and one with "lbp"`)
}

func (m *Model) decodeSubtree(name string, text json.RawMessage, depth int) (*Stump, error) {
	switch {
	case text == nil || string(text) == "null":
		return nil, nil
	case m.Format != treeFormat:
		return nil, fmt.Errorf("%q needs format %d", name, treeFormat)
	case depth > MaxDepth:
		return nil, fmt.Errorf("a tree has at most %d levels", MaxDepth)
	}
	s := new(Stump)
	if err := m.decodeStump(s, text, depth); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

func (m *Model) checkColumnStump(s *Stump, depth int) error {
	if s.Categories != nil && math.IsNaN(s.Threshold) {
		s.Threshold = 0
	}
	switch {
	case math.IsNaN(s.Threshold) || math.IsNaN(s.Below) || math.IsNaN(s.Above):
		return errors.New(`it needs "below", "above", and "threshold" or "categories"`)
	case s.Missing != "" && s.Missing != Below && s.Missing != Above:
		return errors.New(`"missing" must be "below" or "above"`)
	case (s.Class != nil) != (len(m.Classes) > 2 && depth == 1) || m.classOf(s) < 0:
		return errors.New(`"class" must be one of the classes if there are more than two, ` +
			`and else absent, as in a subtree`)
	}
	return nil
}

func (m *Model) decodeHaar(s *Stump, rects [][]float64) error {
	s.Feature.Rects = make(haar.Feature, len(rects))
	for i, numbers := range rects {
		if !toInts(s.Feature.Rects[i][:], numbers) {
			return fmt.Errorf("rectangle %v is not five whole numbers: x, y, width, height, weight", numbers)
		}
	}
	if s.Feature.Tilted {
		return s.Feature.Rects.CheckTilted(m.Window[0], m.Window[1])
	}
	return s.Feature.Rects.Check(m.Window[0], m.Window[1])
}

func (m *Model) decodeLBP(s *Stump, grid, words []float64) error {
	s.Threshold, s.Feature, s.Codes = 0, Feature{LBP: new(lbp.Feature)}, new(CodeSet)
	if !toInts(s.Feature.LBP[:], grid) {
		return fmt.Errorf("the LBP grid %v is not four whole numbers: x, y, cell width, cell height", grid)
	}
	for i := range s.Codes {
		if len(words) != len(s.Codes) || words[i] != math.Trunc(words[i]) || words[i] < 0 || words[i] > math.MaxUint32 {
			return errors.New(`"codes" must be eight whole numbers from 0 to 2^32-1`)
		}
		s.Codes[i] = uint32(words[i])
	}
	return s.Feature.LBP.Check(m.Window[0], m.Window[1])
}
