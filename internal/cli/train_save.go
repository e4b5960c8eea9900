package cli

import (
	"io"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/evaluate/picture"
	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

func (t *trainer) save(result *boost.Result, ranks int) error {
	model, err := result.Model.Encode()
	if err != nil {
		return err
	}
	if err := t.writeBytes(t.out, model); err != nil {
		return err
	}
	if t.report != "" {
		if err := writeRecord(t.report, t.record(result, model, ranks)); err != nil {
			return err
		}
	}
	if t.picture == "" {
		return nil
	}
	features := make([][][5]int, len(result.Model.Stumps))
	for i, stump := range result.Model.Stumps {
		features[i] = uprightRects(stump.Feature)
	}
	return safefile.Write(t.picture, func(w io.Writer) error { return picture.Features(w, t.set, features) })
}

func (t *trainer) record(result *boost.Result, model []byte, ranks int) *record.Run {
	run := t.trainingRecord(result.Record, t.training.Farm, *t.plan, ranks, model)
	run.Stop, run.Kernel, run.ISA, run.Variant, run.DataHash = string(result.Stop), t.training.Kernel, result.ISA, string(t.training.Variant), result.DataHash
	alignRounds(run, result.Votes, t.votes)
	return run
}

// timedVote is a vote that was searched for in this run. Rounds count from 1.
type timedVote struct {
	round   int
	seconds float64
}

// alignRounds turns the runtime's rounds, one for each search, into one for each vote. A search in which nothing beats
// chance gives no vote, and with more than two classes others follow it. Its time goes to the round before.
func alignRounds(run *record.Run, votes []boost.Vote, timed []timedVote) {
	searches := run.Rounds[run.ResumedFrom:]
	run.Rounds, run.ResumedFrom = make([]record.Round, len(votes)), min(run.ResumedFrom, len(votes))
	for i, vote := range votes {
		run.Rounds[i].Error, run.Rounds[i].TrainError = vote.Error, vote.TrainError
	}
	if len(timed) > 0 {
		run.ResumedFrom = min(run.ResumedFrom, timed[0].round-1)
	}
	current := &run.Setup
	for _, search := range searches {
		if len(timed) > 0 && search.Seconds == timed[0].seconds { // both are copies of one measurement
			current, timed = &run.Rounds[timed[0].round-1].Seconds, timed[1:]
		}
		*current += search.Seconds
	}
}
