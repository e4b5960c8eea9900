package boost

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/lbp"
	"github.com/gridboost/gridboost/internal/sys/jsonfile"
)

const modelFormat = 1

// Encode returns the model's file: JSON with one stump a line.
func (m *Model) Encode() ([]byte, error) {
	head, err := json.Marshal(m.Head)
	if err != nil {
		return nil, err
	}
	file := append(bytes.TrimSuffix(head, []byte("}")), `,"stumps":[`...)
	for i, s := range m.Stumps {
		line, err := json.Marshal(s)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			file = append(file, ',')
		}
		file = append(append(file, '\n'), line...)
	}
	return append(file, "\n]}\n"...), nil
}

// DecodeModel reads a model's file. It refuses a stump with a field that it does not know, for
// that is a kind of learner which it would score wrongly.
func DecodeModel(file []byte) (*Model, error) {
	var version struct{ Format float64 } // some tools write every number back as 1.0
	if err := jsonfile.Decode(file, &version); err != nil {
		return nil, err
	}
	if version.Format != modelFormat {
		return nil, jsonfile.WrongFormat("model", int(version.Format), modelFormat)
	}
	var raw struct {
		Head
		Format float64   `json:"format"`
		Window []float64 `json:"window"`
		Kind   string
		Stumps *[]json.RawMessage
	}
	if err := jsonfile.Decode(file, &raw); err != nil {
		return nil, err
	}
	switch {
	case raw.Kind != "":
		return nil, fmt.Errorf("a model of kind %q is unknown to this version of gridboost", raw.Kind)
	case raw.Stumps == nil:
		return nil, errors.New(`it is not a model: "stumps" is missing`)
	case len(raw.Classes) < 2 || len(raw.Classes) > 2 && raw.Window != nil:
		return nil, fmt.Errorf("it has %d classes, and needs two; only a model of a table may have more", len(raw.Classes))
	}
	m := &Model{Head: raw.Head, Stumps: make([]Stump, len(*raw.Stumps))}
	if m.Format = modelFormat; raw.Window != nil {
		if err := m.decodeWindow(raw.Window); err != nil {
			return nil, err
		}
	}
	for i, text := range *raw.Stumps {
		if err := m.decodeStump(&m.Stumps[i], text); err != nil {
			return nil, fmt.Errorf("stump %d: %w", i+1, err)
		}
	}
	return m, nil
}

func (m *Model) decodeWindow(sides []float64) error {
	switch {
	case len(sides) != 2 || !whole(sides[0]) || !whole(sides[1]):
		return errors.New(`"window" must be a width and a height`)
	case m.Normalize == "":
		return errors.New(`"normalize" is missing: it is "variance" or "none"`)
	}
	m.Window = [2]int{int(sides[0]), int(sides[1])}
	return haar.CheckWindow(m.Window[0], m.Window[1], m.Normalize)
}

func (m *Model) checkColumnStump(s *Stump) error {
	if s.Categories != nil && math.IsNaN(s.Threshold) {
		s.Threshold = 0
	}
	switch {
	case math.IsNaN(s.Threshold) || math.IsNaN(s.Below) || math.IsNaN(s.Above):
		return errors.New(`it needs "below", "above", and "threshold" or "categories"`)
	case s.Missing != "" && s.Missing != Below && s.Missing != Above:
		return errors.New(`"missing" must be "below" or "above"`)
	case (s.Class != nil) != (len(m.Classes) > 2) || s.Class != nil && !slices.Contains(m.Classes, *s.Class):
		return errors.New(`"class" must be one of the classes if there are more than two, and else absent`)
	}
	return nil
}

func (m *Model) decodeStump(s *Stump, text []byte) error {
	// JSON has no NaN, so one that is left marks a missing field.
	raw := struct {
		Stump
		Codes   []float64 `json:"codes"`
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
	isLBP := raw.Feature.LBP != nil
	ofImages := isLBP || raw.Feature.Rects != nil || raw.Feature.Tilted || raw.Codes != nil
	switch ofTable := raw.Feature.Column != nil || s.Categories != nil || s.Missing != "" || s.Class != nil; {
	case m.IsTable() && (ofImages || raw.Feature.Column == nil):
		return errors.New(`a model without a "window" needs a "feature" with only a "column"`)
	case m.IsTable():
		s.Feature.Column = raw.Feature.Column
		return m.checkColumnStump(s)
	case ofTable:
		return errors.New(`a model with a "window" takes no columns`)
	}
	if math.IsNaN(s.Threshold) && !isLBP || math.IsNaN(s.Below) || math.IsNaN(s.Above) || (len(raw.Feature.Rects) > 0) == isLBP || (raw.Codes != nil) != isLBP {
		return errors.New(`it needs "below", "above", and either "threshold" and a "feature" with "rects", or "codes" and one with "lbp"`)
	}
	if isLBP {
		return m.decodeLBP(s, raw.Feature.LBP, raw.Codes)
	}
	for _, numbers := range raw.Feature.Rects {
		var rect haar.Rect
		for i := range rect {
			if len(numbers) != len(rect) || !whole(numbers[i]) {
				return fmt.Errorf("rectangle %v is not five whole numbers: x, y, width, height, weight", numbers)
			}
			rect[i] = int(numbers[i])
		}
		s.Feature.Rects = append(s.Feature.Rects, rect)
	}
	if s.Feature.Tilted = raw.Feature.Tilted; s.Feature.Tilted {
		return s.Feature.Rects.CheckTilted(m.Window[0], m.Window[1])
	}
	return s.Feature.Rects.Check(m.Window[0], m.Window[1])
}

func (m *Model) decodeLBP(s *Stump, grid, words []float64) error {
	s.Threshold, s.Feature.LBP, s.Codes = 0, new(lbp.Feature), new(CodeSet)
	for i := range s.Feature.LBP {
		if len(grid) != len(s.Feature.LBP) || !whole(grid[i]) {
			return fmt.Errorf("the LBP grid %v is not four whole numbers: x, y, cell width, cell height", grid)
		}
		s.Feature.LBP[i] = int(grid[i])
	}
	for i := range s.Codes {
		if len(words) != len(s.Codes) || words[i] != math.Trunc(words[i]) || words[i] < 0 || words[i] > math.MaxUint32 {
			return errors.New(`"codes" must be eight whole numbers from 0 to 2^32-1`)
		}
		s.Codes[i] = uint32(words[i])
	}
	return s.Feature.LBP.Check(m.Window[0], m.Window[1])
}

func whole(number float64) bool { return number == math.Trunc(number) && math.Abs(number) <= 1<<20 }
