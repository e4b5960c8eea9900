package e2e_test

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestColumnsThatDoNotFitAreFetchedEveryRound(t *testing.T) {
	t.Parallel()
	const rows, columns = 1000, 6000
	random, cells, labels := rand.New(rand.NewPCG(1, 5)), make([]float64, rows*columns), make([]uint8, rows)
	for i := range cells {
		cells[i] = float64(random.IntN(1000))
	}
	for i := range labels {
		labels[i] = uint8(i % 2)
	}
	x, y := filepath.Join(t.TempDir(), "x.npy"), filepath.Join(t.TempDir(), "y.npy")
	writeNumPy(t, x, cells, rows, columns)
	writeNumPy(t, y, labels, rows)
	train := []string{"train", "--data", x, "--labels", y, "--rounds", "3", "--threads", "1"}
	want := alone(t, train...).must(t)
	tight := launch(t, mpitest.OpenMPI, 3, append(train, "--memory", "60MiB")...)
	if got := tight.must(t); got != want || !strings.Contains(tight.stderr, "recomputed every round") {
		t.Errorf("got\n%s\nwant\n%s\nand the log is\n%s", got, want, tight.stderr)
	}
}
