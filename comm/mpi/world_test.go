//go:build cgo

package mpi

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/comm/internal/commtest"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

const smallSegment = 4096

// job is this test binary, built for one MPI, and the launcher to start it with.
type job struct {
	launcher mpitest.MPI
	binary   string
	wrapper  []string // This command starts each rank.
}

func (j job) under(wrapper ...string) job {
	j.wrapper = wrapper
	return j
}

func newJob(t *testing.T, library mpitest.MPI) job {
	t.Helper()
	library.Need(t)
	j := job{launcher: library, binary: filepath.Join(t.TempDir(), "ranks")}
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
				t.Run(scenario.Name, func(t *testing.T) { j.succeeds(t, 4, scenario.Name, smallSegment) })
			}
			t.Run("one rank", func(t *testing.T) { j.succeeds(t, 1, "sizes", smallSegment) })
			t.Run("relayed broadcasts", func(t *testing.T) { j.succeeds(t, relayFanOut+3, "sizes", smallSegment) })
			for _, program := range []string{"round trips", "elastic round trips", "throughput"} {
				t.Run(program, func(t *testing.T) { t.Log(j.succeeds(t, 2, program, segmentSize)) })
			}
			t.Run("stopped receivers", func(t *testing.T) { j.succeeds(t, 9, "stopped receivers", segmentSize) })
			t.Run("flipped bit", j.testFlippedBit)
			t.Run("signals", j.testSignals)
			t.Run("closing among workers", func(t *testing.T) { j.succeeds(t, 4, "unread", smallSegment) })
			t.Run("whole segments", func(t *testing.T) { j.succeeds(t, 3, "sizes", segmentSize) })
			t.Run("unreceived whole segments", func(t *testing.T) { j.succeeds(t, 3, "unreceived", segmentSize) })
			t.Run("stalled sender", func(t *testing.T) { j.succeeds(t, 3, "stalled", smallSegment) })
			if os.Getenv("GRIDBOOST_TEST_HUGE") == "1" { // it takes 7 GiB of memory
				t.Run("above 2 GiB", func(t *testing.T) { j.succeeds(t, 3, "huge", segmentSize) })
			}
			t.Run("abort", func(t *testing.T) {
				if output, status := j.run(t, 3, "abort", smallSegment); status != 7 {
					t.Errorf("exit status %d, want 7\n%s", status, output)
				}
			})
			t.Run("never exit", func(t *testing.T) { j.succeeds(t, 3, "never exit", smallSegment) })
			t.Run("transport", func(t *testing.T) {
				want := []string{`"pml ob1, btl self,vader"`, `"ch`}[i]
				if output := j.succeeds(t, 2, "transport", smallSegment); !strings.Contains(output, want) {
					t.Errorf("want %s in\n%s", want, output)
				}
			})
			t.Run("elastic", func(t *testing.T) { j.succeeds(t, 3, "echo", smallSegment) })
			t.Run("no slot to spawn in", func(t *testing.T) {
				job{launcher: library.WithSlots(2), binary: j.binary}.succeeds(t, 2, "no spawn", smallSegment)
			})
			t.Run("close gives up", func(t *testing.T) { j.fails(t, "deserter", "for the other ranks to finish") })
			t.Run("wrong launcher", func(t *testing.T) {
				mismatched := job{launcher: mpitest.All[1-i], binary: j.binary}
				mismatched.fails(t, "rounds", "cannot find each other", library.Launcher, "-tags mpich")
			})
		})
	}
}

func (j job) run(t *testing.T, ranks int, program string, segment int) (output string, status int) {
	t.Helper()
	line := slices.Concat(j.wrapper, []string{j.binary, "rank", program, strconv.Itoa(segment)})
	command := j.launcher.Command(t, ranks, line[0], line[1:]...)
	text, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return string(text), command.ProcessState.ExitCode()
}

func (j job) succeeds(t *testing.T, ranks int, program string, segment int) (output string) {
	t.Helper()
	output, status := j.run(t, ranks, program, segment)
	if status != 0 || strings.Count(output, "finished") != ranks {
		t.Errorf("exit status %d\n%s", status, output)
	}
	return output
}

func (j job) fails(t *testing.T, program string, phrases ...string) {
	t.Helper()
	output, status := j.run(t, 2, program, smallSegment)
	for _, phrase := range phrases {
		if status == 0 || !strings.Contains(output, phrase) {
			t.Errorf("want a failure with %q, got exit status %d\n%s", phrase, status, output)
		}
	}
}
