// Package score applies a model to examples, and measures its mistakes.
package score

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/input/imageset"
	"github.com/gridboost/gridboost/internal/input/tabular"
	"github.com/gridboost/gridboost/internal/sys/csvtext"
	"github.com/gridboost/gridboost/internal/sys/jsonout"
)

// DecodeModel explains the likeliest mix-up, as train writes two JSON files side by side.
func DecodeModel(file []byte) (*boost.Model, error) {
	model, err := boost.DecodeModel(file)
	if err != nil {
		if _, notRecord := record.Decode(file); notRecord == nil {
			err = errors.New("it is a run record, not a model: give the file that train wrote with --out")
		}
	}
	return model, err
}

// Examples have been classified by a model.
type Examples struct {
	ids, classes  []string
	predictions   []boost.Prediction
	probabilities func() [][]float64 // by example and class; they are worked out only if needed
	labels        []int              // is empty for data without labels
	skipped       int
}

// Images classifies images of the size of the model's window.
func Images(model *boost.Model, set *imageset.Set) (*Examples, error) {
	scores, err := model.Score(set.Images())
	x := &Examples{ids: set.IDs, classes: model.Classes, labels: set.Labels(), skipped: set.Dropped}
	x.predictions = make([]boost.Prediction, len(scores))
	for i, score := range scores {
		if x.predictions[i].Score = score; score > 0 {
			x.predictions[i].Class = 1
		}
	}
	x.probabilities = func() (all [][]float64) {
		for _, score := range scores {
			all = append(all, model.ProbabilitiesOf(score))
		}
		return all
	}
	return x, err
}

// Table classifies the rows of a table.
func Table(model *boost.Model, set *tabular.Set) (_ *Examples, err error) {
	x := &Examples{ids: set.IDs, classes: model.Classes, labels: set.Labels, skipped: set.Dropped}
	x.predictions, err = model.Predict(set.Table)
	x.probabilities = func() [][]float64 {
		all, _ := model.Probabilities(set.Table) // It fails only where Predict has.
		return all
	}
	return x, err
}

// Prediction is what predict reports for one example.
type Prediction struct {
	id, label     string
	score         float64
	classes       []string // is empty without probabilities
	probabilities []float64
}

// probabilityPrefix comes before a class's name, in that of its column.
const probabilityPrefix = "p_"

// MarshalJSON gives a field for each column of the CSV.
func (p Prediction) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	err := jsonout.Write(&text, struct {
		ID    string  `json:"id"`
		Label string  `json:"label"`
		Score float64 `json:"score"`
	}{p.id, p.label, p.score})
	object := bytes.TrimSuffix(text.Bytes(), []byte("}\n"))
	for class, name := range p.classes {
		key, _ := json.Marshal(probabilityPrefix + name) // Any string can be encoded.
		object = fmt.Appendf(object, ",%s:%v", key, p.probabilities[class])
	}
	return append(object, '}'), err
}

// Predictions lists the examples in their order, and returns what writes that list as CSV.
func (x *Examples) Predictions(withProbabilities bool) (list []Prediction, asCSV func(io.Writer) error) {
	header := []string{"id", "label", "score"}
	list = make([]Prediction, len(x.predictions))
	for i, p := range x.predictions {
		list[i] = Prediction{id: x.ids[i], label: x.classes[p.Class], score: p.Score}
	}
	if withProbabilities {
		for _, class := range x.classes {
			header = append(header, probabilityPrefix+class)
		}
		for i, probabilities := range x.probabilities() {
			list[i].classes, list[i].probabilities = x.classes, probabilities
		}
	}
	return list, func(w io.Writer) error { return writeCSV(w, header, list) }
}

func writeCSV(w io.Writer, header []string, list []Prediction) error {
	rows := [][]string{header}
	for _, p := range list {
		row := []string{p.id, p.label}
		for _, number := range append([]float64{p.score}, p.probabilities...) {
			row = append(row, strconv.FormatFloat(number, 'g', -1, 64))
		}
		rows = append(rows, row)
	}
	return csvtext.Write(w, rows)
}
