package e2e_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// The features would take over 600 MiB, which is more than Go's own reservations leave of 2 GiB.
func TestTrainingStaysWithinAUlimit(t *testing.T) {
	t.Parallel()
	x, y := synthetic(1, 8000, 24, 24).write(t, t.TempDir())
	limited := func(flags ...string) outcome {
		train := []string{"-c", `ulimit -v 2097152; exec "$@"`, "sh", build(t, mpitest.OpenMPI),
			"train", "--threads", "2"}
		return run(t, exec.Command("sh", append(append(train, "--data", x, "--labels", y), flags...)...))
	}
	if o := limited("--rounds", "1"); o.status != 0 || !strings.Contains(o.stderr, "are recomputed") {
		t.Errorf("status %d: %s", o.status, o.stderr)
	}
	o := limited("--rounds", "1", "--examples", "20", "--memory", "3GiB")
	if o.status != 0 || !strings.Contains(o.stderr, "a ulimit leaves rank 0") {
		t.Errorf("status %d: %s", o.status, o.stderr)
	}
}
