package record

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/comm"
)

// Recorder collects what the record of one call of boost.TrainImages or boost.TrainTable needs beside its result.
type Recorder struct {
	training *boost.Training
	began    time.Time
	plan     *boost.MemoryPlan
	votes    []timedVote
}

// Watch adds a Recorder to the training's OnPlan and OnRound, so set those first. Set-up counts from began.
func Watch(training *boost.Training, began time.Time) *Recorder {
	r, onPlan, onRound := &Recorder{training: training, began: began}, training.OnPlan, training.OnRound
	training.OnPlan = func(plan boost.MemoryPlan) {
		if r.plan, r.votes = &plan, nil; onPlan != nil {
			onPlan(plan)
		}
	}
	training.OnRound = func(round int, vote boost.Vote, seconds float64) {
		if r.votes = append(r.votes, timedVote{round, seconds}); onRound != nil {
			onRound(round, vote, seconds)
		}
	}
	return r
}

// Run returns the record of the finished or interrupted training. Call it on rank 0, before c is closed.
func (r *Recorder) Run(result *boost.Result, c comm.Comm) (*Run, error) {
	if result == nil || r.plan == nil {
		return nil, errors.New("only rank 0 of a watched training that has finished has a run to record")
	}
	settings, err := r.training.WithDefaults()
	if err != nil {
		return nil, err
	}
	var model []byte
	if result.Model != nil {
		if model, err = result.Model.Encode(); err != nil {
			return nil, err
		}
	}
	run := New(result.Record, r.training.Farm, c, r.began, sha256.Sum256(model))
	run.setTraining(*r.plan, settings.Variant, r.training.Kernel)
	run.Stop, run.ISA, run.DataHash = string(result.Stop), result.ISA, result.DataHash
	if run.alignRounds(result.Votes, r.votes); result.Model == nil {
		run.Stop, run.ModelHash = Interrupted, ""
	} else if settings.Patience > 0 {
		run.KeptRounds = len(result.Model.Stumps)
	}
	return run, nil
}

// SetCascade completes the record of a call of cascade.Train, given the plan that OnPlan was told.
func (r *Run) SetCascade(training cascade.Training, plan cascade.Plan, result *cascade.Result) {
	r.setTraining(plan.Memory, training.Variant, training.Kernel)
	r.Stop, r.ISA, r.DataHash, r.Stages = string(result.Ending), result.ISA, result.DataHash, result.Stages
}

func (r *Run) setTraining(plan boost.MemoryPlan, variant boost.Variant, kernel string) {
	r.Threads, r.Examples, r.Features = plan.Threads, plan.Examples, plan.Features
	r.Variant, r.Kernel = string(variant), cmp.Or(kernel, "auto")
}

// timedVote is a vote that was searched for in this run. Rounds count from 1.
type timedVote struct {
	Round   int
	Seconds float64
}

// alignRounds turns the runtime's rounds, one for each search, into one for each vote. A search in which nothing beats
// chance gives no vote, and with more than two classes others follow it. Its time goes to the round before.
func (r *Run) alignRounds(votes []boost.Vote, timed []timedVote) {
	earlier, searches := r.Rounds[:r.ResumedFrom], r.Rounds[r.ResumedFrom:]
	r.Rounds, r.ResumedFrom = make([]Round, len(votes)), min(r.ResumedFrom, len(votes))
	for i, vote := range votes {
		r.Rounds[i] = Round{Error: vote.Error, TrainError: vote.TrainError, ValidationLoss: vote.ValidationLoss}
	}
	if len(timed) > 0 {
		r.ResumedFrom = min(r.ResumedFrom, timed[0].Round-1)
	}
	for i := 0; i < len(earlier) && r.ResumedFrom > 0; i++ {
		r.Rounds[min(i, r.ResumedFrom-1)].Seconds += earlier[i].Seconds
	}
	current := &r.Setup
	for _, search := range searches {
		if len(timed) > 0 && search.Seconds == timed[0].Seconds { // both are copies of one measurement
			current, timed = &r.Rounds[timed[0].Round-1].Seconds, timed[1:]
		}
		*current += search.Seconds
	}
}
