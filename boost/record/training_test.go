package record

import (
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost"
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
		"every search votes": {[]float64{1, 2, 4}, 0,
			[]timedVote{{1, 1}, {2, 2}, {3, 4}}, 0, 0, []float64{1, 2, 4}},
		"classes stop on the way": {[]float64{1, 2, 4, 8, 16, 32}, 0,
			[]timedVote{{1, 2}, {2, 8}, {3, 16}}, 1, 0, []float64{6, 8, 48}},
		"one had stopped earlier":  {[]float64{0, 0, 4, 8}, 2, []timedVote{{2, 4}, {3, 8}}, 0, 1, []float64{0, 4, 8}},
		"all is in the checkpoint": {[]float64{0, 0, 0, 0}, 4, nil, 0, 3, []float64{0, 0, 0}},
	} {
		run := &Run{ResumedFrom: c.replayed}
		for _, seconds := range c.searches {
			run.Rounds = append(run.Rounds, Round{Seconds: seconds})
		}
		run.alignRounds(votes, c.timed)
		if run.Setup != c.setup || run.ResumedFrom != c.resumed ||
			!slices.EqualFunc(run.Rounds, c.want, func(r Round, want float64) bool {
				return r.Seconds == want
			}) {
			t.Errorf("%s: got %v after %v s of set-up, resumed from %d", name, run.Rounds, run.Setup, run.ResumedFrom)
		}
	}
}
