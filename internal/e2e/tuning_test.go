package e2e_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func noisyTable(seed uint64, rows int) []byte {
	random, text := rand.New(rand.NewPCG(seed, 0)), "size,gaps,colour,kind\n"
	for row := range rows {
		class, gaps := row%3, ""
		if random.IntN(4) > 0 {
			gaps = fmt.Sprint(random.IntN(5) - class)
		}
		colour := []string{"red", "green", "blue", "grey"}[class+random.IntN(2)]
		text += fmt.Sprintf("%.2f,%s,%s,%c\n", random.NormFloat64()+float64(class), gaps, colour, 'a'+class)
	}
	return []byte(text)
}

func TestPatienceGivesOneCalibratedModelUnderMPI(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	writeFile(t, in("train.csv"), noisyTable(1, 150))
	writeFile(t, in("held.csv"), noisyTable(2, 90))
	x, y := synthetic(1, 150, 8, 6).write(t, folder)
	heldX, heldY := synthetic(2, 90, 8, 6).write(t, t.TempDir())
	for _, c := range []struct{ data, validation, held []string }{
		{
			[]string{"--data", in("train.csv"), "--target", "kind"},
			[]string{"--validation", in("held.csv")},
			[]string{"--data", in("held.csv"), "--target", "kind"},
		},
		{
			[]string{"--data", x, "--labels", y},
			[]string{"--validation", heldX, "--validation-labels", heldY},
			[]string{"--data", heldX, "--labels", heldY},
		},
	} {
		train := slices.Concat(strings.Fields("train --depth 2 --learning-rate 0.5 --patience 3"), c.data, c.validation)
		want := alone(t, train...).must(t)
		launch(t, mpitest.OpenMPI, 4, append(train, "--out", in("model.json"), "--report", in("run.json"))...).must(t)
		if got := string(must(os.ReadFile(in("model.json")))(t)); got != want {
			t.Errorf("4 ranks give\n%s\nand one\n%s", got, want)
		}
		run := fromJSON[struct {
			Stop   string
			Kept   int `json:"kept_rounds"`
			Rounds []struct {
				Loss float64 `json:"validation_loss"`
			}
		}](t, string(must(os.ReadFile(in("run.json")))(t)))
		evaluation := fromJSON[struct {
			Loss float64 `json:"log_loss"`
		}](t, alone(t, append([]string{"eval", "--json", "--model", in("model.json")}, c.held...)...).must(t))
		if run.Stop != "patience" || run.Kept == 0 || math.Abs(run.Rounds[run.Kept-1].Loss-evaluation.Loss) > 1e-12 {
			t.Errorf("eval gives a log loss of %v, and the record is %+v", evaluation.Loss, run)
		}
	}
}
