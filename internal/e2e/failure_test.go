package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// failingRun is a valid training command, to which a test adds a mistake. Its outputs have a folder of their own.
type failingRun struct {
	arguments []string
	outputs   string
}

// newFailingRun also enters the folder of the inputs, x.npy and y.npy.
func newFailingRun(t *testing.T) failingRun {
	t.Chdir(t.TempDir())
	synthetic(1, 90, 8, 6).write(t, ".")
	outputs := t.TempDir()
	return failingRun{outputs: outputs, arguments: []string{
		"train", "--data", "x.npy", "--labels", "y.npy",
		"--out", filepath.Join(outputs, "model.json"), "--report", filepath.Join(outputs, "run.json"),
	}}
}

func (d failingRun) with(flags string) []string {
	return slices.Concat(d.arguments, strings.Fields(flags))
}

// check wants the status, one message that matches, no round and no file.
func (d failingRun) check(t *testing.T, o outcome, status int, pattern string) {
	t.Helper()
	o.endsWith(t, status, pattern)
	if strings.Contains(o.stderr, "goroutine ") || strings.Contains(o.stderr, "round 1") {
		t.Errorf("%s has panicked or begun to train:\n%s", o.line, o.stderr)
	}
	if left := must(os.ReadDir(d.outputs))(t); len(left) > 0 {
		t.Errorf("%s left %v", o.line, left)
	}
}

func TestBadInputEndsTheJob(t *testing.T) {
	d := newFailingRun(t)
	writeFile(t, "cut.npy", must(os.ReadFile("x.npy"))(t)[:1000])
	writeNumPy(t, "few.npy", synthetic(1, 89, 1, 1).labels, 89)
	writeNumPy(t, "zeros.npy", make([]uint8, 90), 90)
	for flags, pattern := range map[string]string{
		"--data absent.npy":       `absent.npy: no such file`,
		"--data cut.npy":          `cut.npy: truncated: expected 4448 bytes.* found 1000`,
		"--labels few.npy":        `few.npy has 89 labels, but x.npy has 90 images`,
		"--labels zeros.npy":      `zeros.npy: all 90 examples are of class "0"`,
		"--memory 1MiB":           `90 examples and 1173 features need at least [\d.]+ MiB .* rank 0 .* has 1 MiB`,
		"--out absent/model.json": `--out: .* absent does not exist`,
	} {
		t.Run(flags, func(t *testing.T) {
			d.check(t, alone(t, d.with(flags)...), 2, pattern)
			for _, m := range mpitest.All {
				t.Run(m.Name, func(t *testing.T) { d.check(t, launch(t, m, 3, d.with(flags)...), 2, pattern) })
			}
		})
	}
}

func TestOneRankFails(t *testing.T) {
	for _, m := range mpitest.All {
		t.Run(m.Name, func(t *testing.T) {
			d := newFailingRun(t)
			// Rank 2 alone is asked for an instruction set that it lacks, as an older node would be.
			line := slices.Concat(d.arguments, []string{":", "-n", "1", build(t, m)}, d.with("--isa future"))
			d.check(t, launch(t, m, 2, line...), 1, `rank 2 on \S+: instruction set "future" is not available`)
		})
	}
}

func TestWrongLauncherIsRefused(t *testing.T) {
	for _, c := range []struct {
		launcher, library mpitest.MPI
		pattern           string
	}{
		{mpitest.MPICH, mpitest.OpenMPI, `built with Open MPI.*mpirun.openmpi.*go build -tags mpich`},
		{mpitest.OpenMPI, mpitest.MPICH, `built with MPICH.*mpiexec.mpich.*without -tags mpich`},
		{mpitest.OpenMPI, launcherless, `built without MPI.*CGO_ENABLED=1`},
		{mpitest.MPICH, launcherless, `built without MPI.*CGO_ENABLED=1`},
	} {
		t.Run(c.library.Name+" under "+c.launcher.Name, func(t *testing.T) {
			d := newFailingRun(t)
			d.check(t, run(t, c.launcher.Command(t, 3, build(t, c.library), d.arguments...)), 2, c.pattern)
		})
	}
}
