package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// evaluation is the output of eval.
type evaluation struct {
	Error float64 `json:"error"`
	// AUC is null unless both classes occur.
	AUC            *float64 `json:"auc"`
	Examples       int      `json:"examples"`
	TruePositives  int      `json:"true_positives"`
	FalsePositives int      `json:"false_positives"`
	TrueNegatives  int      `json:"true_negatives"`
	FalseNegatives int      `json:"false_negatives"`
	// Skipped counts the examples of neither class.
	Skipped int `json:"skipped"`
}

func (p *process) evalCommand() *cobra.Command {
	var s scorer
	var asJSON bool
	command := &cobra.Command{
		Use:   "eval",
		Short: "Measure a model's error on labelled images",
		Long:  "Eval prints the error, the area under the ROC curve and the counts of mistakes.\nIt uses the model's window, and its two classes unless others are named.",
		Example: `  gridboost eval --model model.json --data test_x.npy --labels test_y.npy
  gridboost eval --model model.json --pos faces/ --neg others/ --json`,
		Args: cobra.NoArgs,
		RunE: p.alone(func(*cobra.Command, []string) error {
			model, err := s.readModel()
			if err != nil {
				return badInput(err)
			}
			if s.data.Positive == "" && s.data.Negative == "" {
				s.data.Negative, s.data.Positive = model.Classes[0], model.Classes[1]
			}
			set, err := s.data.loadLabelled()
			if err != nil {
				return badInput(err)
			}
			p.warnOfInput(set.Warnings)
			scores, err := model.Score(imagesOf(set))
			if err != nil {
				return err
			}
			e := evaluate(scores, set.Positive)
			if e.Skipped = set.Dropped; e.Skipped > 0 {
				fmt.Fprintf(p.stderr, "skipped %s of neither class %q nor %q\n", counted(e.Skipped, "example"), set.Classes[1], set.Classes[0])
			}
			return p.write(s.out, func(w io.Writer) error {
				if asJSON {
					return json.NewEncoder(w).Encode(e)
				}
				return e.print(w)
			})
		}),
	}
	s.register(command, true)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func evaluate(scores []float64, positive []bool) evaluation {
	e := evaluation{Examples: len(scores)}
	for i, score := range scores {
		switch {
		case score > 0 && positive[i]:
			e.TruePositives++
		case score > 0:
			e.FalsePositives++
		case positive[i]:
			e.FalseNegatives++
		default:
			e.TrueNegatives++
		}
	}
	e.Error = float64(e.FalsePositives+e.FalseNegatives) / float64(e.Examples)
	if slices.Contains(positive, true) && slices.Contains(positive, false) {
		scores, positive = slices.Clone(scores), slices.Clone(positive)
		stat.SortWeightedLabeled(scores, positive, nil)
		hits, falseAlarms, _ := stat.ROC(nil, scores, positive, nil)
		e.AUC = new(integrate.Trapezoidal(falseAlarms, hits))
	}
	return e
}

func (e evaluation) print(w io.Writer) error {
	text := fmt.Sprintf("error %.2f%% on %s: %d of %d positives missed, %d of %d negatives accepted\n", 100*e.Error, counted(e.Examples, "example"),
		e.FalseNegatives, e.FalseNegatives+e.TruePositives, e.FalsePositives, e.FalsePositives+e.TrueNegatives)
	if e.AUC != nil {
		text += fmt.Sprintf("area under the ROC curve %.4f\n", *e.AUC)
	}
	_, err := io.WriteString(w, text)
	return err
}
