package e2e_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/doctor"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestDoctorAlone(t *testing.T) {
	t.Parallel()
	sum := sha256.Sum256(must(os.ReadFile(build(t, mpitest.OpenMPI)))(t))
	if text := alone(t, "doctor").must(t); !strings.Contains(text, fmt.Sprintf("%x on all ranks", sum[:6])) {
		t.Errorf("the executable's hash is missing from\n%s", text)
	}
}

func TestDoctorUnderLaunchers(t *testing.T) {
	t.Parallel()
	for _, m := range mpitest.All {
		t.Run(m.Name, func(t *testing.T) {
			report := fromJSON[doctor.Report](t, launch(t, m, 3, "doctor", "--json", "--site", "far=2").must(t))
			last := report.Ranks[2]
			if report.Size != 3 || len(report.Hosts) != 1 || !report.SameBuild ||
				last.Site != "far" || last.RoundTrip == nil {
				t.Errorf("got %+v", report)
			}
		})
	}
}

func TestDoctorFailsOnAnotherBuild(t *testing.T) {
	t.Parallel()
	other := filepath.Join(t.TempDir(), "other")
	writeProgram(t, other, string(must(os.ReadFile(build(t, mpitest.OpenMPI)))(t))+"\n")
	got := launch(t, mpitest.OpenMPI, 2, "doctor", "--json", ":", "-n", "1", other, "doctor")
	if got.status != 1 || fromJSON[doctor.Report](t, got.stdout).SameBuild ||
		!strings.Contains(got.stderr, "is on rank 2 on ") {
		t.Errorf("got %+v", got)
	}
}

func TestDoctorDoesNotWaitForAMissingRank(t *testing.T) {
	got := launch(t, mpitest.OpenMPI, 1, "doctor", "--timeout", "300ms", ":", "-n", "1", "sleep", "600")
	if got.status != 1 || !strings.Contains(got.stderr, "MPI did not start within 300ms") {
		t.Errorf("got %+v", got)
	}
}
