package boost

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/farm"
)

// withValidation holds out the last third of the rows.
func withValidation(rows *Rows) *Rows {
	numbers := make([]int, len(rows.Labels))
	for i := range numbers {
		numbers[i] = i
	}
	cut := 2 * len(numbers) / 3
	training := rows.Subset(numbers[:cut])
	training.Validation = rows.Subset(numbers[cut:])
	return training
}

func meanLogLoss(t *testing.T, m *Model, rows *Rows) (loss float64) {
	t.Helper()
	probabilities, err := m.Probabilities(rows.Table)
	if err != nil {
		t.Fatal(err)
	}
	for i, label := range rows.Labels {
		loss -= math.Log(probabilities[i][label]) / float64(len(rows.Labels))
	}
	return loss
}

// The plain twin of patience trains all rounds, and cuts the model afterwards.
func TestPatienceKeepsTheBestRoundOnAnyRanks(t *testing.T) {
	const patience = 4
	for classes, depth := range map[int]int{2: 1, 3: 2} {
		rows := withValidation(awkwardRows(240, 14, classes))
		settings := Settings{Variant: Gentle, Rounds: 40, Depth: depth, LearningRate: 0.7}
		all, perRound := trainTable(t, 1, Training{Settings: settings}, rows), 1+2*bit(classes > 2)
		best, last := perRound, perRound
		for ; last-best < patience*perRound; last += perRound {
			if all.Votes[last+perRound-1].ValidationLoss < all.Votes[best-1].ValidationLoss {
				best = last + perRound
			}
		}
		settings.Patience = patience
		var first []byte
		for _, training := range []Training{
			{}, {Farm: farm.Config{Checkpoints: farm.Checkpoints{Path: filepath.Join(t.TempDir(), "saved")}}},
		} {
			training.Settings = settings
			for _, ranks := range []int{4, 1, 12} { // With the checkpoint, the later two resume a finished job.
				got := trainTable(t, ranks, training, rows)
				if got.Stop != StopPatience || len(got.Votes) != last {
					t.Fatalf("%d ranks stop by %s after %d votes, want patience after %d",
						ranks, got.Stop, len(got.Votes), last)
				}
				if searches := got.Record.Resumed + len(got.Record.Rounds); searches >= len(all.Record.Rounds) {
					t.Errorf("%d ranks have run all %d searches", ranks, searches)
				}
				want := &Model{Head: got.Model.Head, Stumps: all.Model.Stumps[:best]}
				if first == nil {
					first = encode(t, want)
				}
				if file := encode(t, got.Model); !bytes.Equal(file, first) {
					t.Fatalf("%d ranks give\n%s\nwant\n%s", ranks, file, first)
				}
				loss, recorded := meanLogLoss(t, got.Model, rows.Validation), got.Votes[best-1].ValidationLoss
				if math.Abs(loss-recorded) > 1e-12 {
					t.Errorf("the model's loss is %v, and %v is recorded", loss, recorded)
				}
			}
		}
	}
}

func TestTreesScoreAsTheyWereTrained(t *testing.T) {
	rows, e := awkwardRows(300, 14, 2), noisyImages()
	for variant, kernel := range map[Variant]string{Discrete: "auto", Real: "reference", Gentle: "scan"} {
		training := Training{Settings: Settings{Variant: variant, Rounds: 3, Depth: 3, LearningRate: 0.5}}
		check := func(result *Result, isWrong func(*Model, int) bool, examples int) {
			for round, vote := range result.Votes {
				file := encode(t, &Model{Head: result.Model.Head, Stumps: result.Model.Stumps[:round+1]})
				m, wrong := must[Model](t)(DecodeModel(file)), 0
				for i := range examples {
					wrong += bit(isWrong(m, i))
				}
				if got := float64(wrong) / float64(examples); got != vote.TrainError || m.Format != treeFormat {
					t.Errorf("%s, round %d: error %v in format %d, want %v", variant, round+1, got, m.Format,
						vote.TrainError)
				}
			}
		}
		ofRows, ofImages := trainTable(t, 1, training, rows), train(t, 1, training, e)
		check(ofRows, func(m *Model, i int) bool {
			predictions, err := m.Predict(rows.Table.Subset([]int{i}))
			return err != nil || predictions[0].Class != rows.Labels[i]
		}, len(rows.Labels))
		check(ofImages, func(m *Model, i int) bool {
			image := e.Images
			image.Pixels = e.At(i)
			scores, err := m.Score(image)
			return err != nil || scores[0] > 0 != e.Positive[i]
		}, e.Len())
		training.Kernel = kernel
		if !bytes.Equal(encode(t, trainTable(t, 4, training, rows).Model), encode(t, ofRows.Model)) ||
			!bytes.Equal(encode(t, train(t, 4, training, e).Model), encode(t, ofImages.Model)) {
			t.Errorf("%s: 4 ranks with the kernel %s give another model", variant, kernel)
		}
	}
}

// The fixtures stand for the files that users keep: never write them anew, nor change their data.
// The checkpoint ends in the middle of a tree.
func TestFormat2ModelAndItsCheckpoint(t *testing.T) {
	want, err := os.ReadFile("testdata/format2-model.json")
	if err != nil {
		t.Fatal(err)
	}
	if again := encode(t, must[Model](t)(DecodeModel(want))); !bytes.Equal(again, want) {
		t.Errorf("the model is read as\n%s", again)
	}
	training := Training{Settings: Settings{Variant: Gentle, Rounds: 3, Depth: 2, LearningRate: 0.5, Patience: 5}}
	training.Farm.Checkpoints.Path = mpitest.CopyOf(t, "testdata/trees.checkpoint")
	rows := withValidation(fixtureRows())
	got := trainTable(t, 3, training, rows)
	if file := encode(t, got.Model); got.Record.Resumed == 0 || !bytes.Equal(file, want) {
		t.Errorf("resuming after %d searches gives\n%s", got.Record.Resumed, file)
	}
	for name, change := range map[string]func(*Training, *Rows){
		"depth":           func(t *Training, _ *Rows) { t.Depth = 1 },
		"patience":        func(t *Training, _ *Rows) { t.Patience = 0 },
		"validation data": func(_ *Training, r *Rows) { r.Validation.Table.Cells[0]++ },
	} {
		other, rows := training, withValidation(fixtureRows())
		change(&other, rows)
		_, err := mpitest.InProcess(t, 1, func(c comm.Comm) (*Result, error) {
			return TrainTable(t.Context(), c, other, func() (*Rows, error) { return rows, nil })
		})
		if !strings.Contains(fmt.Sprint(err), name) {
			t.Errorf("with another %s: %v", name, err)
		}
	}
}

func TestCalibrationFindsTheScaleOfTheLabels(t *testing.T) {
	const n = 4000
	random, weights := rand.New(rand.NewPCG(1, 2)), slices.Repeat([]float64{1.0 / n}, n)
	for classes, truth := range map[int]float64{2: 0.3, 4: 5} {
		scores, labels := newClassScores(classes, n), make([]int, n)
		for i := range labels {
			best := math.Inf(-1)
			for class := range classes {
				own := scores.of(class, n)
				if classes > 2 || class == 1 {
					own[i] = 2 * random.NormFloat64() / truth
				}
				// The largest of these is a draw from the softmax.
				if drawn := truth*own[i] - math.Log(random.ExpFloat64()); drawn > best {
					best, labels[i] = drawn, class
				}
			}
		}
		for _, guess := range []float64{1e-6, defaultScale, 1e4} {
			if scale, _ := scores.calibrate(labels, weights, guess); math.Abs(scale/truth-1) > 0.08 {
				t.Errorf("%d classes, from %v: the scale is %v, want about %v", classes, guess, scale, truth)
			}
		}
	}
	for name, scores := range map[string][]float64{"right": {-3, 3}, "wrong": {3, -3}, "zero": {0, 0}} {
		scale, loss := classScores{{0, 0}, scores}.calibrate([]int{0, 1}, []float64{0.5, 0.5}, defaultScale)
		if !(scale > 0 && scale <= defaultScale && loss > 0.1 && loss < 0.7) {
			t.Errorf("scores that are all %s: scale %v, loss %v", name, scale, loss)
		}
	}
}
