package boost

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/sched/farm"
)

func TestATreeLearnsWhatNoStumpCan(t *testing.T) {
	var x, y []float32
	var signs strings.Builder
	for i := range 90 { // an exclusive or, a little lopsided so that the first split gains something
		a, b := bit(i%9 < 4), bit(i%5 < 1)
		x, y = append(x, float32(a)), append(y, float32(b))
		signs.WriteByte("-+"[a^b])
	}
	for _, variant := range variants {
		stumps := boostColumns(t, columns{x, y}, signs.String(), Settings{Variant: variant, Rounds: 20})
		trees := boostColumns(t, columns{x, y}, signs.String(), Settings{Variant: variant, Rounds: 20, Depth: 3})
		if last := stumps.Votes()[len(stumps.Votes())-1]; last.TrainError == 0 {
			t.Errorf("%s: stumps have learnt it", variant)
		}
		first := trees.Votes()[0]
		if trees.Stop() != StopPerfect || first.TrainError != 0 ||
			first.Next != [2]int{1, 2} || len(first.Deeper) != 2 {
			t.Errorf("%s: %s after %+v", variant, trees.Stop(), trees.Votes())
		}
	}
}

func TestTrimmingKeepsTies(t *testing.T) {
	weights := []float64{0.5, 0.125, 0.0625, 0.25, 0.0625}
	got := []float64{
		trimThreshold(weights, 0.05), trimThreshold(weights, 0.1),
		trimThreshold(weights, 0.2), trimThreshold(weights, 0.9),
	}
	if !slices.Equal(got, []float64{0.0625, 0.0625, 0.125, 0.5}) {
		t.Errorf("got %v", got)
	}
}

func TestOtherFamiliesGiveOneModelThatScoresAsTrained(t *testing.T) {
	e := noisyImages()
	for features, mark := range map[string]string{"all": `"tilted":true`, LBP: `"codes":[`} {
		training := Training{
			Features: features, Settings: Settings{Variant: Gentle, Rounds: 25, Trim: 0.05}, Kernel: "reference",
		}
		result := train(t, 1, training, e)
		want := encode(t, result.Model)
		training.Kernel, training.Farm = "auto", farm.Config{Threads: 2}
		got := encode(t, train(t, 4, training, e).Model)
		if !bytes.Equal(got, want) || !bytes.Contains(got, []byte(mark)) {
			t.Errorf("%s: got\n%s\nwant\n%s", features, got, want)
		}
		saved := must[Model](t)(DecodeModel(want))
		for round, vote := range result.Votes {
			scores, _ := (&Model{saved.Head, saved.Stumps[:round+1]}).Score(e.Images)
			wrong := 0
			for i, score := range scores {
				wrong += bit(score > 0 != e.Positive[i])
			}
			if float64(wrong)/float64(e.Len()) != vote.TrainError {
				t.Fatalf("%s, round %d: %d mistakes, but training said %v", features, round+1, wrong, vote.TrainError)
			}
		}
	}
}
