// Package score applies a model to examples, and measures its mistakes.
package score

import (
	"errors"
	"io"
	"strconv"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/input/imageset"
	"github.com/gridboost/gridboost/internal/input/tabular"
	"github.com/gridboost/gridboost/internal/sys/csvtext"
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
	ids, classes []string
	predictions  []boost.Prediction
	labels       []int // is empty for data without labels
	skipped      int
}

// Images classifies images of the size of the model's window.
func Images(model *boost.Model, set *imageset.Set) (*Examples, error) {
	scores, err := model.Score(set.Images())
	predictions := make([]boost.Prediction, len(scores))
	for i, score := range scores {
		if predictions[i].Score = score; score > 0 {
			predictions[i].Class = 1
		}
	}
	return &Examples{set.IDs, model.Classes, predictions, set.Labels(), set.Dropped}, err
}

// Table classifies the rows of a table.
func Table(model *boost.Model, set *tabular.Set) (*Examples, error) {
	predictions, err := model.Predict(set.Table)
	return &Examples{set.IDs, model.Classes, predictions, set.Labels, set.Dropped}, err
}

// Prediction is what predict reports for one example.
type Prediction struct {
	ID    string  `json:"id"`
	Label string  `json:"label"`
	Score float64 `json:"score"`
}

// Predictions lists the examples in their order.
func (x *Examples) Predictions() []Prediction {
	list := make([]Prediction, len(x.predictions))
	for i, p := range x.predictions {
		list[i] = Prediction{x.ids[i], x.classes[p.Class], p.Score}
	}
	return list
}

// WriteCSV writes the predictions.
func (x *Examples) WriteCSV(w io.Writer) error {
	rows := [][]string{{"id", "label", "score"}}
	for _, p := range x.Predictions() {
		rows = append(rows, []string{p.ID, p.Label, strconv.FormatFloat(p.Score, 'g', -1, 64)})
	}
	return csvtext.Write(w, rows)
}
