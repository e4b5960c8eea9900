package boost

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/internal/sys/jsonfile"
)

// A file has the newer format only if it needs it, so that earlier releases read all that they can.
const modelFormat, treeFormat = 1, 2

// head has the format that the stumps need.
func (m *Model) head() Head {
	head := m.Head
	if slices.ContainsFunc(m.Stumps, func(s Stump) bool { return s.IsTree() }) {
		head.Format = treeFormat
	}
	return head
}

// Encode returns the model's file: JSON with one stump a line.
func (m *Model) Encode() ([]byte, error) {
	head, err := json.Marshal(m.head())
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
	var version struct{ Format float64 } // Some tools write 1 back as 1.0.
	if err := jsonfile.Decode(file, &version); err != nil {
		return nil, err
	}
	if version.Format != modelFormat && version.Format != treeFormat {
		return nil, jsonfile.WrongFormat("model", int(version.Format), treeFormat)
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
	case raw.ProbabilityScale < 0:
		return nil, errors.New(`"probability_scale" is negative`)
	case raw.Stumps == nil:
		return nil, errors.New(`it is not a model: "stumps" is missing`)
	case len(raw.Classes) < 2 || len(raw.Classes) > 2 && raw.Window != nil:
		return nil, fmt.Errorf("it has %d classes, and needs two; only a model of a table may have more",
			len(raw.Classes))
	}
	m := &Model{Head: raw.Head, Stumps: make([]Stump, len(*raw.Stumps))}
	if m.Format = int(version.Format); raw.Window != nil {
		if err := m.decodeWindow(raw.Window); err != nil {
			return nil, err
		}
	}
	for i, text := range *raw.Stumps {
		if err := m.decodeStump(&m.Stumps[i], text, 1); err != nil {
			return nil, fmt.Errorf("stump %d: %w", i+1, err)
		}
	}
	return m, nil
}

func (m *Model) decodeWindow(sides []float64) error {
	switch {
	case !toInts(m.Window[:], sides):
		return errors.New(`"window" must be a width and a height`)
	case m.Normalize == "":
		return errors.New(`"normalize" is missing: it is "variance" or "none"`)
	}
	return haar.CheckWindow(m.Window[0], m.Window[1], m.Normalize)
}

// toInts reports whether the numbers are as many as dst takes, whole and small, and stores them there.
func toInts(dst []int, numbers []float64) bool {
	for i := range dst {
		if len(numbers) != len(dst) || numbers[i] != math.Trunc(numbers[i]) || math.Abs(numbers[i]) > 1<<20 {
			return false
		}
		dst[i] = int(numbers[i])
	}
	return true
}
