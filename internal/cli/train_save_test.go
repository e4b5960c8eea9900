package cli

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/experiment/record"
)

func TestRoundsFollowTheVotes(t *testing.T) {
	votes := []boost.Vote{{Error: 0.1}, {Error: 0.2}, {Error: 0.3}}
	for name, c := range map[string]struct {
		searches []float64
		replayed int
		timed    []timedVote
		setup    float64
		resumed  int
		want     []float64
	}{
		"every search votes":       {[]float64{1, 2, 4}, 0, []timedVote{{1, 1}, {2, 2}, {3, 4}}, 0, 0, []float64{1, 2, 4}},
		"classes stop on the way":  {[]float64{1, 2, 4, 8, 16, 32}, 0, []timedVote{{1, 2}, {2, 8}, {3, 16}}, 1, 0, []float64{6, 8, 48}},
		"one had stopped earlier":  {[]float64{0, 0, 4, 8}, 2, []timedVote{{2, 4}, {3, 8}}, 0, 1, []float64{0, 4, 8}},
		"all is in the checkpoint": {[]float64{0, 0, 0, 0}, 4, nil, 0, 3, []float64{0, 0, 0}},
	} {
		run := &record.Run{ResumedFrom: c.replayed}
		for _, seconds := range c.searches {
			run.Rounds = append(run.Rounds, record.Round{Seconds: seconds})
		}
		alignRounds(run, votes, c.timed)
		if run.Setup != c.setup || run.ResumedFrom != c.resumed || !slices.EqualFunc(run.Rounds, c.want, func(r record.Round, want float64) bool { return r.Seconds == want }) {
			t.Errorf("%s: got %v after %v s of set-up, resumed from %d", name, run.Rounds, run.Setup, run.ResumedFrom)
		}
	}
}

// No stump tells class a from the rest, so the first search gives no vote.
func TestTheRecordOfAClassThatStopsEarly(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("t.csv", []byte("x,y\n0,a\n0,a\n1,a\n1,a\n0,b\n0,b\n1,c\n1,c\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if status, _, stderr := gridboost("train --data t.csv --target y --rounds 1 --report run.json"); status != statusDone {
		t.Fatal(stderr)
	}
	run, err := record.Read("run.json")
	if err != nil {
		t.Fatal(err)
	}
	if len(run.Rounds) != 2 || slices.ContainsFunc(run.Rounds, func(r record.Round) bool { return r.Seconds <= 0 || math.Abs(r.Error-0.25) > 1e-6 }) {
		t.Errorf("got %+v, want a timed round with error 0.25 for each of b and c", run.Rounds)
	}
}
