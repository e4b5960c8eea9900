package cli

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/sys/csvtext"
)

func (p *process) predictCommand() *cobra.Command {
	var s scorer
	command := &cobra.Command{
		Use:   "predict",
		Short: "Classify images or the rows of a table with a model",
		Long:  "Predict writes CSV with the columns id, label and score, or a JSON list of the same. A score above 0 means\nthe positive class. Images are resized to the model's window. A table's columns are found by name.",
		Example: `  gridboost predict --model model.json --data x.npy
  gridboost predict --model model.json --data patients.csv --id patient
  gridboost predict --model model.json --data crops/ --out labels.csv`,
		Args: cobra.NoArgs,
		RunE: p.alone(func(*cobra.Command, []string) error { return p.predict(&s) }),
	}
	s.register(command, false)
	_ = command.MarkFlagRequired("model") // the flags exist
	_ = command.MarkFlagRequired("data")
	return command
}

func (p *process) predict(s *scorer) error {
	model, err := s.readModel()
	if err != nil {
		return badInput(err)
	}
	if model.IsTable() {
		set, predictions, err := p.scoreTable(s, model, false)
		if err != nil {
			return err
		}
		return p.writePredictions(s.result, set.IDs, model.Classes, predictions)
	}
	s.data.IgnoreLabels = true
	set, scores, err := p.scoreImages(model, s.data.load)
	if err != nil {
		return err
	}
	return p.writePredictions(s.result, set.IDs, model.Classes, predictionsOf(scores))
}

// verdict is what predict reports for one example.
type verdict struct {
	ID    string  `json:"id"`
	Label string  `json:"label"`
	Score float64 `json:"score"`
}

func (p *process) writePredictions(result resultFlags, ids, classes []string, predictions []boost.Prediction) error {
	verdicts := make([]verdict, len(predictions))
	for i, prediction := range predictions {
		verdicts[i] = verdict{ids[i], classes[prediction.Class], prediction.Score}
	}
	return p.writeResult(result, verdicts, func(w io.Writer) error {
		table := csv.NewWriter(w)
		_ = table.Write([]string{"id", "label", "score"}) // Error reports any failure
		for _, v := range verdicts {
			_ = table.Write([]string{csvtext.Cell(v.ID), csvtext.Cell(v.Label), strconv.FormatFloat(v.Score, 'g', -1, 64)})
		}
		table.Flush()
		return table.Error()
	})
}

func predictionsOf(scores []float64) []boost.Prediction {
	predictions := make([]boost.Prediction, len(scores))
	for i, score := range scores {
		if predictions[i].Score = score; score > 0 {
			predictions[i].Class = 1
		}
	}
	return predictions
}
