package e2e_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestTraceAgreesWithTheRecord(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	x, y := synthetic(3, 120, 10, 8).write(t, folder)
	tracePath, reportPath := filepath.Join(folder, "trace.json"), filepath.Join(folder, "run.json")
	train := []string{"train", "--data", x, "--labels", y, "--rounds", "20", "--report", reportPath, "--trace"}
	for path, want := range map[string]string{x: "--data", reportPath: "--report", folder + "/no/t.json": "no/t.json"} {
		if o := alone(t, append(train, path)...); o.status != 2 || !strings.Contains(o.stderr, want) {
			t.Errorf("--trace %s gives %+v", path, o)
		}
	}
	launch(t, mpitest.OpenMPI, 3, append(train, tracePath, "--sched", "static", "--slow", "2:3")...).must(t)
	type span struct {
		Cat string
		Pid int
		Dur float64
	}
	computing := map[int]float64{}
	for _, s := range fromJSON[struct{ TraceEvents []span }](t, readText(t, tracePath)).TraceEvents {
		if s.Cat == "compute" {
			computing[s.Pid] += s.Dur / 1e6
		}
	}
	for _, w := range fromJSON[record.Run](t, readText(t, reportPath)).Workers {
		if len(computing) != 2 || math.Abs(computing[w.Rank]/w.Compute-1) > 0.01 {
			t.Errorf("rank %d computed for %v s, and the trace has %v", w.Rank, w.Compute, computing)
		}
	}
}
