package e2e_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// realTable is a public set, whose first column is a label of 0 or 1.
type realTable struct {
	path    string
	records [][]string // The header comes first.
}

func eachRealTable(t *testing.T, test func(t *testing.T, table realTable)) {
	for _, name := range []string{"golub", "colon", "wdbc"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := mpitest.Shared(t, filepath.Join("data", "tables", name+".csv"))
			content := must(os.ReadFile(path))(t)
			test(t, realTable{path, must(csv.NewReader(bytes.NewReader(content)).ReadAll())(t)})
		})
	}
}

// columns returns the labels, and then the features.
func (r realTable) columns(t *testing.T) [][]float64 {
	columns := make([][]float64, len(r.records[0]))
	for _, record := range r.records[1:] {
		for j, cell := range record {
			columns[j] = append(columns[j], must(strconv.ParseFloat(cell, 64))(t))
		}
	}
	return columns
}

// columnStump is a stump of discrete boosting, on a column of numbers.
type columnStump struct {
	Feature                 struct{ Column string }
	Threshold, Above, Error float64
}

// bestStump tries every threshold of every column. Errors that differ only by rounding count as a tie.
func bestStump(names []string, columns [][]float64, orders [][]int, weights []float64) (best columnStump) {
	labels, negatives := columns[0], 0.0
	for i, w := range weights {
		negatives += w * (1 - labels[i])
	}
	best.Error = 1
	for j := 1; j < len(columns); j++ {
		wrong := negatives // This is the error of calling everything above the threshold positive.
		for at, i := range orders[j][:len(labels)-1] {
			wrong += weights[i] * (2*labels[i] - 1)
			lower, upper := columns[j][i], columns[j][orders[j][at+1]]
			if least := min(wrong, 1-wrong); lower < upper && least < best.Error-1e-12 {
				best = columnStump{Threshold: (lower + upper) / 2, Above: math.Log((1-wrong)/wrong) / 2, Error: least}
				best.Feature.Column = names[j]
			}
		}
	}
	return best
}

func TestRealTablesEqualBruteForceOnAnyRanks(t *testing.T) {
	t.Parallel()
	eachRealTable(t, func(t *testing.T, table realTable) {
		const rounds = 40
		train := []string{"train", "--data", table.path, "--target", "label", "--rounds", strconv.Itoa(rounds)}
		file := alone(t, train...).must(t)
		for _, ranks := range []int{2, 5} {
			if got := launch(t, mpitest.OpenMPI, ranks, train...).must(t); got != file {
				t.Errorf("%d ranks give\n%s\nwant\n%s", ranks, got, file)
			}
		}
		names, columns := table.records[0], table.columns(t)
		labels, orders := columns[0], make([][]int, len(columns))
		for j, column := range columns {
			for i := range column {
				orders[j] = append(orders[j], i)
			}
			slices.SortFunc(orders[j], func(a, b int) int { return cmp.Compare(column[a], column[b]) })
		}
		stumps := fromJSON[struct{ Stumps []columnStump }](t, file).Stumps
		if len(stumps) != rounds {
			t.Fatalf("%d stumps, want %d", len(stumps), rounds)
		}
		weights := slices.Repeat([]float64{1 / float64(len(labels))}, len(labels))
		for round, got := range stumps {
			want := bestStump(names, columns, orders, weights)
			if got.Feature != want.Feature || got.Threshold != want.Threshold || math.Abs(got.Above-want.Above) > 1e-9 {
				t.Fatalf("round %d: got %+v, want %+v", round+1, got, want)
			}
			for i, value := range columns[slices.Index(names, want.Feature.Column)] {
				if (value >= want.Threshold) == (want.Above > 0) == (labels[i] == 1) {
					weights[i] /= 2 * (1 - want.Error)
				} else {
					weights[i] /= 2 * want.Error
				}
			}
			floats.Scale(1/floats.Sum(weights), weights) // Otherwise rounding errors would grow.
		}
	})
}

func TestSelectionIsTheSameOnAnyRanks(t *testing.T) {
	t.Parallel()
	path := mpitest.Shared(t, filepath.Join("data", "tables", "colon.csv"))
	line := append(strings.Fields("select --target label --top 5 --cv 4 --stability 6 --permutations 4 --json"),
		"--data", path)
	want := alone(t, line...).must(t)
	if got := launch(t, mpitest.OpenMPI, 4, line...).must(t); got != want {
		t.Errorf("4 ranks give\n%s\nwant\n%s", got, want)
	}
}

// scikitLearn prints its AdaBoost's error on a table, for a number of rounds and the folds on standard input.
const scikitLearn = `
import json, sys
import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict

table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, dtype=np.float32)
values, labels = table[:, 1:], table[:, 0]
model = AdaBoostClassifier(n_estimators=int(sys.argv[2]), random_state=0)  # Its default learner is a stump.
if model.get_params().get("algorithm") == "SAMME.R":
    model.set_params(algorithm="SAMME")
splits = [PredefinedSplit(folds) for folds in json.load(sys.stdin)]
print(np.mean([cross_val_predict(model, values, labels, cv=split) != labels for split in splits]))
`

type crossValidation struct {
	Error float64 `json:"cv_error"`
	CV    struct {
		BalancedError float64 `json:"balanced_error"`
		Assignments   json.RawMessage
	}
}

var (
	peerRounds  = flag.String("peer-rounds", "10", "the rounds in TestCrossValidationMatchesScikitLearn")
	peerRepeats = flag.String("peer-repeats", "2", "its repeats of ten folds")
)

func TestCrossValidationMatchesScikitLearn(t *testing.T) {
	t.Parallel()
	python := mpitest.Need(t, "/usr/bin/python3")
	if exec.Command(python, "-c", "import sklearn").Run() != nil {
		mpitest.Missing(t, "python3-sklearn is not installed")
	}
	eachRealTable(t, func(t *testing.T, table realTable) {
		ours := fromJSON[crossValidation](t, alone(t, "select", "--data", table.path, "--target", "label",
			"--rounds", *peerRounds, "--cv", "10", "--repeats", *peerRepeats, "--json").must(t))
		peer := exec.CommandContext(t.Context(), python, "-c", scikitLearn, table.path, *peerRounds)
		peer.Stdin = strings.NewReader(string(ours.CV.Assignments))
		theirs := fromJSON[float64](t, run(t, peer).must(t))
		t.Logf("gridboost %.2f%%, scikit-learn %.2f%%", 100*ours.Error, 100*theirs)
		if math.Abs(ours.Error-theirs) > 0.02 {
			t.Error("they are more than 2 points apart")
		}
	})
}

// Had the columns been selected before the folds were made, the wide tables would score far better.
func TestCrossValidationIsAtChanceOnShuffledLabels(t *testing.T) {
	t.Parallel()
	eachRealTable(t, func(t *testing.T, table realTable) {
		const shuffles = 5
		random, path := rand.New(rand.NewPCG(0, 0)), filepath.Join(t.TempDir(), "shuffled.csv")
		rows, mean := table.records[1:], 0.0
		for range shuffles {
			random.Shuffle(len(rows), func(a, b int) { rows[a][0], rows[b][0] = rows[b][0], rows[a][0] })
			var file bytes.Buffer
			if err := csv.NewWriter(&file).WriteAll(table.records); err != nil {
				t.Fatal(err)
			}
			writeFile(t, path, file.Bytes())
			result := alone(t, "select", "--data", path, "--target", "label", "--top", "5", "--cv", "5", "--json")
			mean += fromJSON[crossValidation](t, result.must(t)).CV.BalancedError / shuffles
		}
		// This is three standard errors of a coin toss, widened by half as the folds depend on each other.
		tolerance := 3 * 1.5 * 0.5 / math.Sqrt(float64(shuffles*len(rows)))
		if t.Logf("balanced error %.1f%%", 100*mean); math.Abs(mean-0.5) > tolerance {
			t.Errorf("that is more than %.1f points from chance", 100*tolerance)
		}
	})
}
