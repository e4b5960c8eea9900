//go:build cgo

package mpi

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/comm/internal/commtest"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

const smallPiece = 4096

// job is this test binary, built for one MPI, and the launcher to start it with.
type job struct {
	launcher mpitest.MPI
	binary   string
}

func newJob(t *testing.T, library mpitest.MPI) job {
	t.Helper()
	library.Need(t)
	j := job{library, filepath.Join(t.TempDir(), "ranks")}
	build := exec.Command("go", "test", "-c", "-vet=off", "-tags", library.Tags, "-o", j.binary)
	build.Env = library.BuildEnvironment()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return j
}

func TestUnderLaunchers(t *testing.T) {
	for i, library := range mpitest.All {
		t.Run(library.Name, func(t *testing.T) {
			j := newJob(t, library)
			for _, scenario := range commtest.Scenarios {
				t.Run(scenario.Name, func(t *testing.T) { j.succeeds(t, 4, scenario.Name, smallPiece) })
			}
			t.Run("one rank", func(t *testing.T) { j.succeeds(t, 1, "sizes", smallPiece) })
			t.Run("relayed broadcasts", func(t *testing.T) { j.succeeds(t, relayFanOut+3, "sizes", smallPiece) })
			for _, program := range []string{"round trips", "elastic round trips"} {
				t.Run(program, func(t *testing.T) { t.Log(j.succeeds(t, 2, program, smallPiece)) })
			}
			t.Run("closing among workers", func(t *testing.T) { j.succeeds(t, 4, "unread", smallPiece) })
			t.Run("whole pieces", func(t *testing.T) { j.succeeds(t, 3, "sizes", pieceSize) })
			t.Run("unreceived whole pieces", func(t *testing.T) { j.succeeds(t, 3, "unreceived", pieceSize) })
			t.Run("stalled sender", func(t *testing.T) { j.succeeds(t, 3, "stalled", smallPiece) })
			if os.Getenv("GRIDBOOST_TEST_HUGE") == "1" { // it takes 7 GiB of memory
				t.Run("above 2 GiB", func(t *testing.T) { j.succeeds(t, 3, "huge", pieceSize) })
			}
			t.Run("abort", func(t *testing.T) {
				if output, status := j.run(t, 3, "abort", smallPiece); status != 7 {
					t.Errorf("exit status %d, want 7\n%s", status, output)
				}
			})
			t.Run("elastic", func(t *testing.T) { j.succeeds(t, 3, "echo", smallPiece) })
			t.Run("no slot to spawn in", func(t *testing.T) {
				job{library.WithSlots(2), j.binary}.succeeds(t, 2, "no spawn", smallPiece)
			})
			t.Run("close gives up", func(t *testing.T) { j.fails(t, "deserter", "for the other ranks to finish") })
			t.Run("wrong launcher", func(t *testing.T) {
				mismatched := job{mpitest.All[1-i], j.binary}
				mismatched.fails(t, "rounds", "cannot find each other", library.Launcher, "-tags mpich")
			})
		})
	}
}

func (j job) run(t *testing.T, ranks int, program string, piece int) (output string, status int) {
	t.Helper()
	command := j.launcher.Command(t, ranks, j.binary, "rank", program, strconv.Itoa(piece))
	text, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return string(text), command.ProcessState.ExitCode()
}

func (j job) succeeds(t *testing.T, ranks int, program string, piece int) (output string) {
	t.Helper()
	output, status := j.run(t, ranks, program, piece)
	if status != 0 || strings.Count(output, "finished") != ranks {
		t.Errorf("exit status %d\n%s", status, output)
	}
	return output
}

func (j job) fails(t *testing.T, program string, phrases ...string) {
	t.Helper()
	output, status := j.run(t, 2, program, smallPiece)
	for _, phrase := range phrases {
		if status == 0 || !strings.Contains(output, phrase) {
			t.Errorf("want a failure with %q, got exit status %d\n%s", phrase, status, output)
		}
	}
}
