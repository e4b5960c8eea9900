package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// inRankShells runs a shell script as two ranks, with gridboost as $0.
func inRankShells(t *testing.T, m mpitest.MPI, script string, arguments ...string) outcome {
	t.Helper()
	m.Need(t)
	return run(t, m.Command(t, 2, "sh", append([]string{"-c", script, build(t, m)}, arguments...)...))
}

func TestASecondCommandInARankRunsAlone(t *testing.T) {
	t.Parallel()
	for _, m := range mpitest.All {
		got := inRankShells(t, m, `"$0" doctor >/dev/null; sleep 0.2; "$0" doctor; echo "status $?"
			"$0" doctor --json --alone; GRIDBOOST_ALONE=1 "$0" doctor --json`)
		if strings.Count(got.stdout, "status 2") != 2 || strings.Count(got.stderr, "add --alone") != 1 ||
			strings.Count(got.stdout, `"rank_count":1,`) != 4 {
			t.Errorf("%s: got %+v", m.Name, got)
		}
	}
}

func TestAFlagFileThatARankCannotSeeEndsTheJob(t *testing.T) {
	t.Parallel()
	prefix := filepath.Join(t.TempDir(), "flags")
	writeFile(t, prefix+"0", []byte("--json\n"))
	for _, m := range mpitest.All {
		got := inRankShells(t, m, `exec "$0" doctor --flags-file "$1$PMIX_RANK$PMI_RANK"`, prefix)
		if got.status != 2 || !strings.Contains(got.stderr, "rank 1 on ") || !strings.Contains(got.stderr, "flags1: ") {
			t.Errorf("%s: got %+v", m.Name, got)
		}
	}
}
