package kmeans

import (
	"errors"
	"reflect"
	"testing"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/testkit/checkpointtest"
	"github.com/gridboost/gridboost/internal/workload/rows"
	"github.com/gridboost/gridboost/sched/farm"
)

var storedSettings = Settings{Source: rows.Source{Data: []string{"rows.csv"}}, Clusters: 5, Seed: 1, Iterations: 50}

func TestAStoredCheckpointResumes(t *testing.T) {
	config := checkpointtest.Enter(t, "testdata/half-done")
	got, err := Run(t.Context(), local.New(1)[0], config, storedSettings)
	want, errFresh := Run(t.Context(), local.New(1)[0], farm.Config{}, storedSettings)
	if err := errors.Join(err, errFresh); err != nil {
		t.Fatal(err)
	}
	if now, all := len(got.Record.Rounds), len(want.Record.Rounds); now == 0 || now != all-2 {
		t.Errorf("%d of the %d passes were done now, though 2 are stored", now, all)
	}
	if got.Record, want.Record = nil, nil; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
