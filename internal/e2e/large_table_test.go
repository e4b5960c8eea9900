package e2e_test

import (
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestTableOnDiskGivesTheSameModel(t *testing.T) {
	t.Parallel()
	const rows, columns = 1000, 2600 // The cells take just over a quarter of the budget.
	random, cells := rand.New(rand.NewPCG(1, 2)), make([]uint8, rows*columns)
	for i := range cells {
		cells[i] = uint8(random.IntN(4))
	}
	folder := t.TempDir()
	data := filepath.Join(folder, "x.npy")
	writeNumPy(t, data, cells, rows, columns)
	train := []string{"train", "--data", data, "--target", "7", "--positive", "1", "--examples", "200", "--rounds", "3"}
	tight := slices.Concat(train, []string{"--memory", "76MiB"})

	want := alone(t, train...).must(t)
	if got := launch(t, mpitest.OpenMPI, 3, tight...).must(t); got != want {
		t.Errorf("with the cells on disk the model is\n%s\nwant\n%s", got, want)
	}
	command := exec.Command(build(t, mpitest.OpenMPI), tight...)
	command.Env = append(command.Environ(), "TMPDIR="+filepath.Join(folder, "absent"))
	if said, err := command.CombinedOutput(); err == nil || !strings.Contains(string(said), "absent: no such file") {
		t.Errorf("without a temporary folder: %v, %s", err, said)
	}
}
