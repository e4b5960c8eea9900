package report

import (
	"cmp"
	"slices"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/sched/farm"
)

// cause is something that a run's time went to, in the words of the page.
type cause string

const (
	useful           cause = "useful computation"
	imbalance        cause = "imbalance"
	communication    cause = "communication and latency"
	serialWork       cause = "serial work in the rounds"
	extraComputation cause = "extra computation"
	oversubscription cause = "oversubscription"
	setup            cause = "set-up"
	launch           cause = "launch"
	reading          cause = "reading"
	sending          cause = "sending"
	preparing        cause = "preparing"
	saving           cause = "finishing and saving"
	stopping         cause = "the unfinished round and saving"
)

// cost is the seconds that went to a cause. Only set-up has parts.
type cost struct {
	cause   cause
	seconds float64
	parts   []cost
}

func greatest(costs []cost) cost {
	return slices.MaxFunc(costs, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
}

// costsOf splits a run's time as the mean worker saw it. Useful computation comes first, and the rest are losses.
// The scalability is the run's computation scalability, or 1 if there is no run to compare with.
func costsOf(run *record.Run, scalability float64) []cost {
	total, busiest := run.Useful()
	computing, rounds := total/float64(len(run.Workers)), max(run.RoundsSeconds(), busiest)
	// Every round waits for its own slowest worker, who need not be the busiest of the whole run.
	critical := min(max(busiest, slowestOfEachRound(run)), rounds)
	before, late := setupCost(run, rounds-critical)

	// Ranks that take turns on a processor compute for longer and answer late, so the excess is taken from both.
	excess := 1 - 1/run.Load()
	kept := func(seconds float64) float64 { return (1 - excess) * seconds }
	needed := min(kept(computing), scalability*computing)
	between := cost{cause: communication, seconds: kept(rounds - critical - late)}
	if run.Ranks == 1 {
		between.cause = serialWork
	}
	after := cost{cause: saving, seconds: max(0, run.Wall-run.Setup-rounds)}
	if run.Interrupted() {
		after.cause = stopping
	}
	return []cost{
		{cause: useful, seconds: needed},
		{cause: extraComputation, seconds: kept(computing) - needed},
		{cause: imbalance, seconds: max(0, busiest-computing+kept(critical-busiest))},
		between,
		{cause: oversubscription, seconds: excess * (rounds - late - (busiest - computing))},
		before,
		after,
	}
}

func slowestOfEachRound(run *record.Run) (sum float64) {
	var slowest []float32
	for _, w := range run.Workers {
		slowest = append(slowest, make([]float32, max(0, len(w.RoundCompute)-len(slowest)))...)
		for i, seconds := range w.RoundCompute {
			slowest[i] = max(slowest[i], seconds)
		}
	}
	for _, seconds := range slowest {
		sum += float64(seconds)
	}
	return sum
}

// setupCost adds to rank 0's set-up the time by which the workers were ready later. That time passes in the first
// round, and is at most the idle time of the rounds.
func setupCost(run *record.Run, idle float64) (all cost, late float64) {
	p := run.SetupParts
	if p == (record.SetupParts{}) {
		return cost{cause: setup, seconds: run.Setup}, 0
	}
	if run.ResumedFrom < len(run.Rounds) {
		idle = min(idle, run.Rounds[run.ResumedFrom].Seconds)
	}
	received := mean(run.Workers, func(w farm.Worker) float64 { return w.Sending })
	prepared := mean(run.Workers, func(w farm.Worker) float64 { return w.Preparing })
	late = min(max(0, received+prepared-p.Sending-p.Preparing), idle)
	lateData := min(max(0, received-p.Sending), late)
	return cost{setup, run.Setup + late, []cost{
		{cause: launch, seconds: p.Launch}, {cause: reading, seconds: p.Reading},
		{cause: sending, seconds: p.Sending + lateData}, {cause: preparing, seconds: p.Preparing + late - lateData},
	}}, late
}
