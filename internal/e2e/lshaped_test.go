package e2e_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/internal/workload/lshaped"
)

func TestStochasticOptima(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]lshaped.Solution{
		"lands": {Objective: 381.853333, X: []float64{8.0 / 3, 4, 10.0 / 3, 2}},
		"pgp2":  {Objective: 447.324345, X: []float64{1.5, 5.5, 5, 5.5}},
	} {
		plain := []string{"run", "lshaped", mpitest.Shared(t, "data/smps/"+name+".cor"), "--json"}
		synchronous := alone(t, plain...).must(t)
		for ranks, flags := range map[int][]string{
			2: {"--sync=0.1"}, 3: {"--sync=1", "--sched=gss"}, 4: {"--sync=0.6", "--clusters=100"},
		} {
			text := launch(t, mpitest.OpenMPI, ranks, slices.Concat(plain, flags)...).must(t)
			got := fromJSON[lshaped.Solution](t, text)
			near := func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }
			if math.Abs(got.Objective-want.Objective) > 1e-6 || !slices.EqualFunc(got.X, want.X, near) {
				t.Errorf("%s %v: got %s, want %g at %v", name, flags, text, want.Objective, want.X)
			}
			if flags[0] == "--sync=1" && text != synchronous {
				t.Errorf("%s: %d ranks give %s, and one %s", name, ranks, text, synchronous)
			}
		}
	}
}

func TestStochasticProgramsUnderFaults(t *testing.T) {
	for name, problem := range map[string]func(*testing.T) []string{
		"depots": func(*testing.T) []string {
			return []string{filepath.Join(checkout, "docs", "examples", "depots.cor")}
		},
		"pgp2": func(t *testing.T) []string {
			return []string{mpitest.Shared(t, "data/smps/pgp2.cor"), "--sample=10000"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			testLShapedUnderFaults(t, slices.Concat([]string{"run", "lshaped", "--json", "--threads=1"}, problem(t)))
		})
	}
}

func testLShapedUnderFaults(t *testing.T, plain []string) {
	want := alone(t, plain...).must(t)
	slowed := func(flags ...string) []string {
		return slices.Concat(plain, flags, []string{"--slow=1:12", "--slow=2:12"})
	}
	kill := func(t *testing.T, sync string) string {
		return killWorker(t, `iteration \d`, slowed("--sync", sync)...).stdout
	}
	sideBySide(t, map[string]func(*testing.T){
		"a worker is killed": func(t *testing.T) {
			if got := kill(t, "1"); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		},
		"a worker is killed, weakly synchronised": func(t *testing.T) {
			got := kill(t, "0.5")
			objective := func(text string) float64 { return fromJSON[lshaped.Solution](t, text).Objective }
			if math.Abs(objective(got)/objective(want)-1) > 1e-8 {
				t.Errorf("got %s, want %s", got, want)
			}
		},
		"the job is stopped and resumed": func(t *testing.T) {
			saved := filepath.Join(t.TempDir(), "saved")
			interrupt(t, `iteration \d`, slowed("--checkpoint", saved)...).endsWith(t, 75, "is saved in")
			alone(t, slices.Concat(plain, []string{"--checkpoint", saved, "--clusters=3"})...).endsWith(t, 2,
				"--clusters")
			if o := alone(t, slices.Concat(plain, []string{"--checkpoint", saved})...); o.must(t) != want ||
				!strings.Contains(o.stderr, "resuming") {
				t.Errorf("got %s, want %s%s", o.stdout, want, o.stderr)
			}
		},
	})
}
