package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/internal/workload/qap"
)

func TestQAPLIBOptima(t *testing.T) {
	t.Parallel()
	for i, name := range []string{"nug15", "nug14", "nug12", "had12", "chr12a", "tai12a"} {
		path := mpitest.Shared(t, "data/qaplib/"+name+".dat")
		known := strings.Fields(string(must(os.ReadFile(strings.TrimSuffix(path, "dat") + "sln"))(t)))[1]
		grain := []string{"1000", "100", "1", "1000000", "2", "30"}[i]
		got := fromJSON[struct {
			Cost        int64
			Permutation []int
		}](t, launch(t, mpitest.OpenMPI, []int{3, 4, 5, 2, 1}[i%5], "run", "qap", path, "--grain", grain,
			"--json").must(t))
		var locations []uint8
		for _, location := range got.Permutation {
			locations = append(locations, uint8(location-1))
		}
		if fmt.Sprint(got.Cost) != known || must(qap.Read(path))(t).Cost(locations) != got.Cost {
			t.Errorf("%s: got %+v, want cost %s", name, got, known)
		}
	}
}

func TestQAPUnderFaults(t *testing.T) {
	plain := []string{"run", "qap", filepath.Join(checkout, "docs", "examples", "offices.dat"), "--threads", "1"}
	want := alone(t, plain...).must(t)
	slowed := slices.Concat(plain, []string{"--grain=50", "--slow=1:20", "--slow=2:20"})
	sideBySide(t, map[string]func(*testing.T){
		"a worker is killed": func(t *testing.T) {
			report := filepath.Join(t.TempDir(), "run.json")
			o := killWorker(t, `best cost`, slices.Concat(slowed, []string{"--report", report})...)
			if got, r := o.stdout, must(record.Read(report))(t); got != want || len(r.Lost) != 1 ||
				r.Workload != "qap" {
				t.Errorf("got %q with ranks %v lost, want %q", got, r.Lost, want)
			}
			alone(t, "report", report, "--out", filepath.Join(t.TempDir(), "report")).must(t)
		},
		"the job is stopped and resumed": func(t *testing.T) {
			saved := filepath.Join(t.TempDir(), "saved")
			interrupt(t, `best cost`, slices.Concat(slowed, []string{"--checkpoint", saved})...).endsWith(t, 75,
				"is saved in")
			o := launch(t, mpitest.MPICH, 2, append(plain, "--checkpoint", saved, "--place", "minmin")...)
			if o.must(t) != want || !strings.Contains(o.stderr, "resuming") {
				t.Errorf("got %q, want %q\n%s", o.stdout, want, o.stderr)
			}
		},
		"the output cannot be written": func(t *testing.T) {
			launch(t, mpitest.OpenMPI, 3, append(plain, "--out", plain[2])...).endsWith(t, 2, "the same file")
		},
	})
}
