package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/experiment/study"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// studyCommand prepares a study of one repeat, whose launcher gets the same settings as in the other tests.
func studyCommand(t *testing.T, m mpitest.MPI, program string, arguments ...string) *exec.Cmd {
	t.Helper()
	line, usual := []string{"study", "--repeats", "1"}, m.Command(t, 1, program)
	for _, option := range usual.Args[1:slices.Index(usual.Args, "-n")] {
		line = append(line, "--launcher-option="+option)
	}
	command := exec.CommandContext(t.Context(), program, append(line, arguments...)...)
	command.Env = usual.Env
	return command
}

// studyUnder runs a study through the real launcher, in a folder whose name a shell would mangle.
func studyUnder(t *testing.T, m mpitest.MPI, flags string) (*study.Study, []record.File) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), `a b;$(exit 3)'"*`)
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	x, y := synthetic(1, 90, 8, 6).write(t, folder)
	arguments := append(strings.Fields(flags), "--out", folder, "--", "--data", x, "--labels", y, "--rounds", "4")
	page := strings.TrimSpace(run(t, studyCommand(t, m, build(t, m), arguments...)).must(t))
	if !strings.Contains(string(must(os.ReadFile(page))(t)), "Speed-up of the whole run") {
		t.Errorf("%s has no speed-up", page)
	}
	s := must(study.Read(folder))(t)
	runs, missing, err := s.Runs()
	if err != nil || len(missing) > 0 {
		t.Fatal(missing, err)
	}
	return s, runs
}

func TestStudyRunsEachPointAsAsked(t *testing.T) {
	t.Parallel()
	s, runs := studyUnder(t, mpitest.OpenMPI,
		"--ranks 1,3 --ranks-per-node 3 --sched adaptive --chunk 50,400 --topology space")
	if len(runs) != 4 {
		t.Fatalf("%d runs", len(runs))
	}
	for i, r := range runs {
		got := study.Point{Ranks: r.Ranks, Policy: r.Policy, Chunk: r.Chunk, Topology: r.Topology, Repeat: 1}
		if got.RanksPerNode = r.Ranks; got != s.Points[i] {
			t.Errorf("%s ran as %+v", r.Path, got)
		}
		if r.Threads != 1 || r.Examples != 90 || r.Workers[0].Processors < 1 {
			t.Errorf("%s has %d threads, %d examples and %d processors",
				r.Path, r.Threads, r.Examples, r.Workers[0].Processors)
		}
	}
}

func TestWeakStudyGrowsWithTheWorkers(t *testing.T) {
	t.Parallel()
	_, runs := studyUnder(t, mpitest.MPICH, "--ranks 1,2,3 --ranks-per-node 3 --weak")
	for _, r := range runs {
		if want := map[int]int{1: 45, 2: 45, 3: 90}[r.Ranks]; r.Examples != want {
			t.Errorf("%s has %d examples, want %d", r.Path, r.Examples, want)
		}
	}
}

func TestStudyTakesATable(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "t.csv", []byte("a,b,y\n1,5,0\n2,3,1\n3,4,0\n4,1,1\n"))
	const line = "study --dry-run --out study --ranks 1,2 -- --data t.csv --target y"
	alone(t, strings.Fields(line)...).must(t)
	o := alone(t, strings.Fields(line+" --examples 5")...)
	if o.status != 2 || !strings.Contains(o.stderr, "has 4 rows") {
		t.Errorf("status %d and %s", o.status, o.stderr)
	}
}
