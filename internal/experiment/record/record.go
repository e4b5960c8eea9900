// Package record reads run.json for reports, studies and simulations. Package boost/record defines and writes it.
package record

import (
	"errors"

	"github.com/gridboost/gridboost/boost/record"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// Format is the version that this build reads.
const Format = record.Format

type (
	// Run is the public record, with methods that are no part of the public API.
	Run record.Run
	// Round is one round of a Run.
	Round = record.Round
	// SetupParts splits a Run's set-up.
	SetupParts = record.SetupParts
)

// Read reads a record.
func Read(path string) (*Run, error) { return infile.Parse(path, Decode) }

// Decode parses a record.
func Decode(file []byte) (*Run, error) {
	run, err := record.Decode(file)
	return (*Run)(run), err
}

// Encode returns the file.
func (r *Run) Encode() ([]byte, error) { return (*record.Run)(r).Encode() }

// Write saves the record.
func (r *Run) Write(path string) error { return (*record.Run)(r).Write(path) }

// RoundsSeconds is the time of all rounds that this run timed.
func (r *Run) RoundsSeconds() float64 { return (*record.Run)(r).RoundsSeconds() }

// Useful is the time that the workers spent computing: in all, and on the busiest.
func (r *Run) Useful() (total, largest float64) { return (*record.Run)(r).Useful() }

// Load is the most searching threads for each processor on any host, and at least 1.
func (r *Run) Load() float64 {
	load, threads := 1.0, map[string]int{}
	for _, w := range r.Workers {
		if threads[w.Host] += w.Threads; w.Processors > 0 {
			load = max(load, float64(threads[w.Host])/float64(w.Processors))
		}
	}
	return load
}

// Interrupted reports whether the run was stopped before it had a result.
func (r *Run) Interrupted() bool { return r.Stop == record.Interrupted }

// Oversubscribed reports whether some host had more searching threads than processors.
func (r *Run) Oversubscribed() bool { return r.Load() > 1 }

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
