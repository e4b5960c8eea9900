package lshaped

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/input/smps"
	"github.com/gridboost/gridboost/internal/testkit/checkpointtest"
	"github.com/gridboost/gridboost/sched/farm"
)

func storedOptions(t *testing.T) Options {
	load := func() (*smps.Problem, error) { return read(t, smps.Files{Core: "depots.cor"}), nil }
	return Options{Load: load, Clusters: 4, Sync: 1, Gap: 1e-9}
}

func TestAStoredCheckpointResumes(t *testing.T) {
	config := checkpointtest.Enter(t, "testdata/half-done")
	got, err := Solve(t.Context(), local.New(1)[0], config, storedOptions(t))
	if err != nil || !near(got.Objective, got.Bound) {
		t.Fatalf("got %+v (%v)", got, err)
	}
	if all, now := got.Iterations*got.Clusters, int(got.Record.Master.Counts["tasks"]); now == 0 ||
		all-now < 2*got.Clusters {
		t.Errorf("%d of the %d tasks were done now", now, all)
	}
	if testing.Short() { // The stored problem cannot be made smaller, so it is solved only once.
		return
	}
	want, err := Solve(t.Context(), local.New(1)[0], farm.Config{}, storedOptions(t))
	if err != nil {
		t.Fatal(err)
	}
	if !near(got.Objective, want.Objective) || !slices.EqualFunc(got.X, want.X, near) {
		t.Errorf("got %v at %v, want %v at %v", got.Objective, got.X, want.Objective, want.X)
	}
}

func TestACheckpointIsBoundToSync(t *testing.T) {
	o := Options{Load: func() (*smps.Problem, error) { return depots(t), nil }, Clusters: 4, Sample: 20, Gap: 1e-9}
	config := farm.Config{Checkpoints: farm.Checkpoints{Path: filepath.Join(t.TempDir(), "saved")}}
	solve := func(sync float64) error {
		o.Sync = sync
		_, err := Solve(t.Context(), local.New(1)[0], config, o)
		return err
	}
	if err := solve(1); err != nil {
		t.Fatal(err)
	}
	const want = `--sync was "1" and is now "0.5"`
	if err := solve(0.5); !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want bad input with %s", err, want)
	}
	if err := solve(1); err != nil {
		t.Errorf("the same settings give %v", err)
	}
}
