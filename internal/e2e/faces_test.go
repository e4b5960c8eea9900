package e2e_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/input/imageset"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func faces(t *testing.T, split string) (x, y string) {
	t.Helper()
	return mpitest.Shared(t, "data/faces24/"+split+"_x.npy"), mpitest.Shared(t, "data/faces24/"+split+"_y.npy")
}

func TestFacesReachTheTarget(t *testing.T) {
	t.Parallel()
	type evaluation struct{ Error float64 }
	x, y := faces(t, "train")
	model, report := filepath.Join(t.TempDir(), "model.json"), filepath.Join(t.TempDir(), "run.json")
	launch(t, mpitest.OpenMPI, 3, "train", "--data", x, "--labels", y, "--features", "paper",
		"--target-error", "0.03", "--out", model, "--report", report).must(t)

	r := must(record.Read(report))(t)
	rounds := len(r.Rounds)
	if r.Stop != "target-error" || rounds < 2 || rounds > 35 || r.Rounds[rounds-2].TrainError <= 0.03 {
		t.Fatalf("stopped for %q after %+v", r.Stop, r.Rounds)
	}
	evaluate := func(x, y string) evaluation {
		return fromJSON[evaluation](t, alone(t, "eval", "--model", model, "--data", x, "--labels", y, "--json").must(t))
	}
	trained, heldOut := evaluate(x, y), evaluate(faces(t, "test"))
	t.Logf("%d rounds, training error %.4f, held-out error %.4f", rounds, trained.Error, heldOut.Error)
	if last := r.Rounds[rounds-1].TrainError; trained.Error != last || last > 0.03 || heldOut.Error >= 0.06 {
		t.Errorf("training error %v by the record and %v by eval; held-out error %v",
			last, trained.Error, heldOut.Error)
	}
	if len(r.Workers) != 2 || r.Workers[0].Items+r.Workers[1].Items != 134736 || r.Master.Items != 0 {
		t.Errorf("two workers should hold all 134,736 features: %+v", r.Workers)
	}
	if hash := fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(model))(t))); r.ModelHash != hash {
		t.Errorf("the record's hash is %s, the model's %s", r.ModelHash, hash)
	}
}

// The yardstick is an independent exhaustive search. GRIDBOOST_TEST_HUGE=1 gives it all the faces.
func TestEveryRoundFindsTheLeastError(t *testing.T) {
	t.Parallel()
	stride, rounds := 21, 8
	if os.Getenv("GRIDBOOST_TEST_HUGE") == "1" {
		stride, rounds = 1, 24
	}
	x, y := faces(t, "train")
	folder := t.TempDir()
	yardstick, weights := filepath.Join(folder, "scan"), filepath.Join(folder, "weights.npy")
	source := mpitest.Shared(t, "yardstick/scan.c")
	run(t, exec.Command(mpitest.Need(t, "cc"), "-O3", source, "-o", yardstick, "-lm")).must(t)

	all := must(imageset.Load(imageset.Source{Data: x, Labels: y}))(t)
	set := images{width: all.Width, height: all.Height}
	for i := 0; i < all.Len(); i += stride {
		set.pixels = append(set.pixels, all.Pixels[i*all.Width*all.Height:][:all.Width*all.Height]...)
		set.labels = append(set.labels, map[bool]uint8{true: 1}[all.Positive[i]])
	}
	x, y = set.write(t, folder)
	model := fromJSON[plainModel](t, alone(t, "train", "--data", x, "--labels", y,
		"--features", "paper", "--normalize", "none", "--rounds", strconv.Itoa(rounds)).must(t))
	rows, reached := model.replay(t, set)
	writeNumPy(t, weights, rows, rounds, len(set.labels))
	searched := run(t, exec.Command(yardstick, x, y, strconv.Itoa(rounds), weights)).must(t)
	least := fromJSON[struct{ Errors []float64 }](t, searched).Errors

	largest := 0.0
	for round := range rounds {
		gap := math.Abs(reached[round] - least[round])
		if largest = max(largest, gap); gap > 1e-6 {
			t.Errorf("round %d: error %v, but the least is %v", round+1, reached[round], least[round])
		}
	}
	t.Logf("largest gap in %d rounds on %d examples: %.2g", rounds, len(set.labels), largest)
}
