package e2e_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

const statusSaved = 75

// endless is more rounds than a test will see. A resumed run may ask for fewer than are saved.
const endless = "--rounds=1000000"

func TestStopping(t *testing.T) {
	// A test in the background ignores SIGINT, and a script cannot trap what it inherits as ignored.
	if signal.Ignored(syscall.SIGINT) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
	}
	r := newLongRun(t)
	tests := map[string]func(*testing.T){}
	for name, way := range map[string]struct {
		launcher mpitest.MPI
		ranks    int
		// The launcher exits with these statuses after the signals that it does not simply pass on.
		otherwise map[syscall.Signal]int
	}{
		"alone":   {mpitest.OpenMPI, 0, nil},
		"openmpi": {mpitest.OpenMPI, 2, map[syscall.Signal]int{syscall.SIGTERM: 1, syscall.SIGINT: 1}},
		"mpich":   {mpitest.MPICH, 2, map[syscall.Signal]int{syscall.SIGUSR2: -1}},
		"survive": {surviving(mpitest.OpenMPI), 2, nil},
	} {
		for _, signal := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTERM, syscall.SIGINT} {
			tests[name+" "+unix.SignalName(signal)] = func(t *testing.T) {
				a, flags := r.attempt(t), []string{endless}
				status, abrupt := way.otherwise[signal]
				if abrupt { // Only the periodic checkpoint is sure to exist.
					flags = append(flags, "--checkpoint-every=0s")
				}
				j := a.start(way.launcher, way.ranks, append(flags, "--checkpoint", a.checkpoint)...)
				if j.await(`round 20/`); abrupt {
					j.awaitSaved(a.checkpoint, 18)
				}
				if way.ranks > 0 {
					j.ranks() // A killed launcher may leave its ranks behind, and this has them cleaned up.
				}
				j.signal(j.command.Process, signal)
				if o := j.end(); !abrupt {
					o.endsWith(t, statusSaved, `interrupted by SIG\w+; the work up to round \d+ is saved`)
				} else if o.status != status {
					t.Errorf("exit status %d, want %d\n%s", o.status, status, o.stderr)
				}
				a.resumes(a.checkpoint, 18)
			}
		}
		tests[name+" time limit"] = func(t *testing.T) {
			a := r.attempt(t)
			j := a.start(way.launcher, way.ranks, endless, "--time-limit=1s", "--checkpoint", a.checkpoint)
			j.end().endsWith(t, statusSaved, `interrupted by the time limit of 1s`)
			a.resumes(a.checkpoint, min(strings.Count(j.end().stderr, "round 1/"), 1))
		}
	}
	tests["without --checkpoint"] = func(t *testing.T) {
		a := r.attempt(t)
		j := a.start(mpitest.OpenMPI, 2, endless)
		j.await(`round 10/`)
		j.signal(j.ranks()[1], syscall.SIGUSR1)
		j.end().endsWith(t, statusSaved, `add --checkpoint \S+model.json.checkpoint to go on`)
		a.resumes(a.out+".checkpoint", 10)
	}
	sideBySide(t, tests)
}

func TestACheckpointTakesMoreRoundsButNoOtherJob(t *testing.T) {
	t.Parallel()
	a := newLongRun(t).attempt(t)
	launch(t, mpitest.OpenMPI, 3, a.with("--checkpoint", a.checkpoint, "--rounds", "7")...).must(t)
	other, _ := synthetic(9, 120, 8, 6).write(t, t.TempDir())
	for flag, pattern := range map[string]string{
		"--data=" + other:  `the data was SHA-256`,
		"--variant=real":   `the variant was "discrete" and is now "real"`,
		"--features=paper": `the feature set was`,
		"--normalize=none": `the normalization was`,
		"--no-reuse":       `no-reuse was`,
	} {
		launch(t, mpitest.OpenMPI, 2, a.with("--checkpoint", a.checkpoint, flag)...).endsWith(t, 2, pattern)
	}
	a.resumes(a.checkpoint, 7)
}

const earlierModel = "an earlier model"

func (a attempt) keptTheEarlierModel() {
	a.t.Helper()
	if text := string(must(os.ReadFile(a.out))(a.t)); text != earlierModel {
		a.t.Errorf("the earlier model has become %.40q", text)
	}
}

func TestKillsLeaveAWholeCheckpoint(t *testing.T) {
	a := newLongRun(t).attempt(t)
	writeFile(t, a.out, []byte(earlierModel))
	for range 12 {
		j := a.start(mpitest.OpenMPI, 0, endless, "--checkpoint", a.checkpoint, "--checkpoint-every=0s")
		j.await(`(?s)round \d+/.*round \d+/`)
		j.awaitSaved(a.checkpoint, 1)
		time.Sleep(rand.N(5 * time.Millisecond)) // The kills should hit every step of a save.
		j.signal(j.command.Process, syscall.SIGKILL)
		if o := j.end(); strings.Contains(o.stderr, "damaged") {
			t.Fatal(o.stderr)
		}
		a.keptTheEarlierModel()
		if info, err := os.Stat(a.checkpoint); err == nil && info.Size() > 3000 {
			break // From round 200 on, progress is shown too rarely.
		}
	}
	a.resumes(a.checkpoint, 1)
}

func TestAFullDiskLeavesTheLastFiles(t *testing.T) {
	a := newLongRun(t).attempt(t)
	line := []string{"-c", `ulimit -f 8 && exec "$@"`, "sh", build(t, mpitest.OpenMPI)}
	folder := filepath.Dir(a.out)
	if exec.Command("mount", "-t", "tmpfs", "-o", "size=20k", "tmpfs", folder).Run() == nil {
		t.Cleanup(func() { run(t, exec.Command("umount", folder)).must(t) })
		line[1] = `exec "$@"`
	}
	writeFile(t, a.out, []byte(earlierModel))
	line = append(line, a.with("--checkpoint", a.checkpoint, "--checkpoint-every=0s")...)
	o := run(t, exec.Command("sh", line...))
	if o.endsWith(t, 1, `cannot write \S+model.json`); !strings.Contains(o.stderr, "the job goes on") {
		t.Errorf("no save has failed:\n%s", o.stderr)
	}
	a.keptTheEarlierModel()
	roomy := a.attempt(t)
	writeFile(t, roomy.checkpoint, must(os.ReadFile(a.checkpoint))(t))
	roomy.resumes(roomy.checkpoint, 10)
}

// The fixture holds the first 5 rounds of the longRun. It must never be made anew.
func TestFormat1CheckpointStillResumes(t *testing.T) {
	t.Parallel()
	a := newLongRun(t).attempt(t)
	fixture := must(os.ReadFile(filepath.Join("testdata", "format1.checkpoint")))(t)
	if !bytes.Contains(fixture, []byte(`{"format":1,`)) {
		t.Fatal("the fixture is not of format 1")
	}
	writeFile(t, a.checkpoint, fixture)
	a.resumes(a.checkpoint, 5)
}
