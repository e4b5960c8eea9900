package qap

import (
	"errors"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/testkit/checkpointtest"
	"github.com/gridboost/gridboost/sched/farm"
)

// storedProblem is what the checkpoint in testdata belongs to.
func storedProblem() (*Problem, error) {
	p := &Problem{Size: 8}
	for i := range int64(p.Size) {
		var a, b []int64
		for k := range int64(p.Size) {
			a, b = append(a, (3*i*i+5*k+i*k)%11), append(b, (7*i+k*k+2*i*k)%13)
		}
		p.A, p.B = append(p.A, a), append(p.B, b)
	}
	return p, nil
}

func TestAStoredCheckpointResumes(t *testing.T) {
	config, search := checkpointtest.Enter(t, "testdata/half-done"), Search{Load: storedProblem, Grain: 2}
	got, err := Solve(t.Context(), local.New(1)[0], config, search)
	want, errFresh := Solve(t.Context(), local.New(1)[0], farm.Config{}, search)
	if err := errors.Join(err, errFresh); err != nil {
		t.Fatal(err)
	}
	if got.Cost != want.Cost || !slices.Equal(got.Permutation, want.Permutation) {
		t.Errorf("got %d at %v, want %d at %v", got.Cost, got.Permutation, want.Cost, want.Permutation)
	}
	if now := got.Record.Master.Counts["tasks"]; now == 0 || got.Tasks-now != 22 {
		t.Errorf("%d of the %d tasks were done now", now, got.Tasks)
	}
}
