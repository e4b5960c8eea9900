package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestFlippedBitEndsTheJob(t *testing.T) {
	t.Parallel()
	// A table's columns travel as messages even within a host, whose ranks would share images.
	set := synthetic(1, 90, 8, 6)
	x, y := set.write(t, t.TempDir())
	writeNumPy(t, x, set.pixels, 90, 8*6)
	for _, m := range mpitest.All {
		t.Run(m.Name, func(t *testing.T) {
			t.Parallel()
			model := filepath.Join(t.TempDir(), "model.json")
			command := m.Command(t, 2, "env", m.FlipBit(t, 0, 1, 1), build(t, m),
				"train", "--data", x, "--labels", y, "--out", model)
			run(t, command).endsWith(t, 1, `data from rank 0 to rank 1 was corrupted in transit \(wrong checksum\)`)
			if _, err := os.Stat(model); err == nil {
				t.Error("a model was written")
			}
		})
	}
}
