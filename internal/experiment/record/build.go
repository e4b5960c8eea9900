package record

import (
	"errors"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// SetTraining adds the settings and the size of a job that trains.
func (r *Run) SetTraining(plan boost.MemoryPlan, variant boost.Variant, kernel string) {
	r.Threads, r.Examples, r.Features = plan.Threads, plan.Examples, plan.Features
	r.Variant, r.Kernel = string(variant), kernel
}

// TimedVote is a vote that was searched for in this run. Rounds count from 1.
type TimedVote struct {
	Round   int
	Seconds float64
}

// AlignRounds turns the runtime's rounds, one for each search, into one for each vote. A search in which nothing beats
// chance gives no vote, and with more than two classes others follow it. Its time goes to the round before.
func (r *Run) AlignRounds(votes []boost.Vote, timed []TimedVote) {
	searches := r.Rounds[r.ResumedFrom:]
	r.Rounds, r.ResumedFrom = make([]Round, len(votes)), min(r.ResumedFrom, len(votes))
	for i, vote := range votes {
		r.Rounds[i].Error, r.Rounds[i].TrainError = vote.Error, vote.TrainError
	}
	if len(timed) > 0 {
		r.ResumedFrom = min(r.ResumedFrom, timed[0].Round-1)
	}
	current := &r.Setup
	for _, search := range searches {
		if len(timed) > 0 && search.Seconds == timed[0].Seconds { // both are copies of one measurement
			current, timed = &r.Rounds[timed[0].Round-1].Seconds, timed[1:]
		}
		*current += search.Seconds
	}
}

// Scenario fits the simulator's platform and workload to the run, and takes over its settings.
func (r *Run) Scenario() (s sim.Scenario, err error) {
	if r.Simulated {
		return s, errors.New("its times are simulated, and a prediction needs those of a real run")
	}
	times := &farm.Record{
		Resumed: r.ResumedFrom, Lost: r.Lost, Master: r.Master, Workers: r.Workers, Message: r.Message,
	}
	for i, round := range r.Rounds {
		if i >= r.ResumedFrom {
			times.Rounds = append(times.Rounds, round.Seconds)
		}
	}
	s.Sched.Policy, s.Sched.Chunk, s.Topology = r.Policy, r.Chunk, farm.Topology(r.Topology)
	s.MasterWorks = r.MasterWorks && r.Ranks > 1 // a lone rank counts as one worker
	s.Platform, s.Workload, err = sim.Fit(times, r.Slow)
	return s, err
}
