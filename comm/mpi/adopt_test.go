//go:build cgo

package mpi

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestAdoptingLeavesTheHostAsItWas(t *testing.T) {
	for _, library := range mpitest.All {
		t.Run(library.Name, func(t *testing.T) {
			t.Parallel()
			library.Need(t)
			j := job{launcher: library, binary: filepath.Join(t.TempDir(), "host")}
			build := exec.Command("go", "build", "-buildvcs=false", "-tags", library.Tags, "-o", j.binary, ".")
			build.Dir, build.Env = "testdata/host", library.BuildEnvironment()
			if output, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			j.succeeds(t, 3, "", 0)
		})
	}
}

// outliveAbort has every rank hear of an abort as an error. They then end MPI, so that the launcher reports no failure.
func outliveAbort(w *World) error {
	w.NeverExit()
	if w.Rank() == w.Size()-1 {
		w.Abort(7)
	}
	if _, err := w.Recv(comm.AnyRank, comm.AnyTag, comm.Wait{}); !errors.Is(err, AbortError{Status: 7}) {
		return fmt.Errorf("after an abort, rank %d got %w", w.Rank(), err)
	}
	w.finalized = true
	return finalize()
}
