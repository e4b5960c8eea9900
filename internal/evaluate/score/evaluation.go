package score

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// Evaluation is the output of eval, as JSON or as text.
type Evaluation interface{ WriteText(io.Writer) error }

// Evaluate compares the predictions with the labels, which the examples must have.
func (x *Examples) Evaluate() Evaluation {
	m := x.multiclass()
	if len(x.classes) > 2 {
		return m
	}
	negatives, positives := m.Confusion[0], m.Confusion[1]
	return binary{
		Error: m.Error, AUC: x.areaUnderROC(), Examples: m.Examples, Skipped: m.Skipped, LogLoss: m.LogLoss,
		TruePositives: positives[1], FalsePositives: negatives[1],
		TrueNegatives: negatives[0], FalseNegatives: positives[0],
	}
}

// binary is the evaluation of a model of two classes.
type binary struct {
	Error float64 `json:"error"`
	// AUC is null unless both classes occur.
	AUC            *float64 `json:"auc"`
	Examples       int      `json:"examples"`
	TruePositives  int      `json:"true_positives"`
	FalsePositives int      `json:"false_positives"`
	TrueNegatives  int      `json:"true_negatives"`
	FalseNegatives int      `json:"false_negatives"`
	// Skipped counts the examples of neither class.
	Skipped int     `json:"skipped"`
	LogLoss float64 `json:"log_loss"`
}

func (x *Examples) areaUnderROC() *float64 {
	if !slices.Contains(x.labels, 0) || !slices.Contains(x.labels, 1) {
		return nil
	}
	scores, positive := make([]float64, len(x.labels)), make([]bool, len(x.labels))
	for i, prediction := range x.predictions {
		scores[i], positive[i] = prediction.Score, x.labels[i] == 1
	}
	stat.SortWeightedLabeled(scores, positive, nil)
	hits, falseAlarms, _ := stat.ROC(nil, scores, positive, nil)
	return new(integrate.Trapezoidal(falseAlarms, hits))
}

func (e binary) WriteText(w io.Writer) error {
	text := fmt.Sprintf("error %.2f%% on %s: %d of %d positives missed, %d of %d negatives accepted\n",
		100*e.Error, plural.Count(e.Examples, "example"),
		e.FalseNegatives, e.FalseNegatives+e.TruePositives, e.FalsePositives, e.FalsePositives+e.TrueNegatives)
	if e.AUC != nil {
		text += fmt.Sprintf("area under the ROC curve %.4f\n", *e.AUC)
	}
	_, err := fmt.Fprintf(w, "%slog loss %.4f\n", text, e.LogLoss)
	return err
}

// multiclass is the evaluation of a model of more than two classes.
type multiclass struct {
	Error float64 `json:"error"`
	// AUC is always null.
	AUC      *float64 `json:"auc"`
	Examples int      `json:"examples"`
	Classes  []string `json:"classes"`
	// Confusion has a row for each true class, and a column for each predicted one.
	Confusion [][]int `json:"confusion"`
	Skipped   int     `json:"skipped"`
	LogLoss   float64 `json:"log_loss"`
}

func (x *Examples) multiclass() multiclass {
	e := multiclass{Examples: len(x.labels), Classes: x.classes, Skipped: x.skipped}
	for range x.classes {
		e.Confusion = append(e.Confusion, make([]int, len(x.classes)))
	}
	mistakes, probabilities := 0, x.probabilities()
	for i, label := range x.labels {
		e.LogLoss += boost.LogLoss(probabilities[i][label])
		predicted := x.predictions[i].Class
		e.Confusion[label][predicted]++
		if predicted != label {
			mistakes++
		}
	}
	e.Error, e.LogLoss = float64(mistakes)/float64(e.Examples), e.LogLoss/float64(e.Examples)
	return e
}

func (e multiclass) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "error %.2f%% on %s\ntrue \\ predicted\t", 100*e.Error, plural.Count(e.Examples, "example"))
	for _, class := range e.Classes {
		fmt.Fprintf(table, "%s\t", class)
	}
	for class, counts := range e.Confusion {
		fmt.Fprintf(table, "\n%s\t", e.Classes[class])
		for _, count := range counts {
			fmt.Fprintf(table, "%d\t", count)
		}
	}
	fmt.Fprintf(table, "\nlog loss %.4f\n", e.LogLoss)
	return table.Flush()
}
