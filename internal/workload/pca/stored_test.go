package pca

import (
	"errors"
	"reflect"
	"testing"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/testkit/checkpointtest"
	"github.com/gridboost/gridboost/internal/workload/rows"
	"github.com/gridboost/gridboost/sched/farm"
)

// The job has one pass, so the checkpoint lacks only the eigenproblem.
func TestAStoredCheckpointResumes(t *testing.T) {
	config, source := checkpointtest.Enter(t, "testdata/half-done"), rows.Source{Data: []string{"rows.csv"}}
	got, err := Run(t.Context(), local.New(1)[0], config, source, 2)
	want, errFresh := Run(t.Context(), local.New(1)[0], farm.Config{}, source, 2)
	if err := errors.Join(err, errFresh); err != nil {
		t.Fatal(err)
	}
	if got.Record.Resumed != 1 || len(got.Record.Rounds) != 0 {
		t.Errorf("%d passes were resumed, and %d done now", got.Record.Resumed, len(got.Record.Rounds))
	}
	if got.Record, want.Record = nil, nil; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAStoredCheckpointWithContentAndTimesResumes(t *testing.T) {
	config := checkpointtest.Enter(t, "testdata/with-content")
	got, err := Run(t.Context(), local.New(1)[0], config, rows.Source{Data: []string{"rows.csv"}}, 0)
	if err != nil {
		t.Fatal(err)
	}
	if seconds := config.Checkpoints.RoundSeconds(); got.Record.Resumed != 1 || seconds[0] != 0.000208039 {
		t.Errorf("%d passes were resumed, which took %v", got.Record.Resumed, seconds)
	}
}
