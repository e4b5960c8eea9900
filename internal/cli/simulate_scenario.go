package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/jsonfile"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// resolve lays the flags over the files.
func (s *simulation) resolve(flags *pflag.FlagSet) error {
	if flags.Changed("workers") && (s.workers < 1 || s.workers > sim.MaxWorkers) {
		return fmt.Errorf("--workers %d is out of range: give 1 to %d", s.workers, sim.MaxWorkers)
	}
	if err := s.dealing.resolve(); err != nil {
		return err
	}
	given := s.dealing.config
	s.Sched, s.Topology, s.MasterWorks, s.Retire = given.Sched, given.Topology, given.MasterWorks, given.Retire
	if err := s.load(flags); err != nil {
		return err
	}
	if s.workers > 0 {
		s.Platform = s.Platform.Resized(s.workers)
		s.Platform.Slow = slices.DeleteFunc(s.Platform.Slow, func(slow farm.Slowdown) bool { return slow.Rank > s.workers })
	}
	if flags.Changed("rounds") {
		s.Workload.Rounds = s.rounds
	}
	if flags.Changed("prediction-error") {
		s.Workload.PredictionError = s.predictionError
	}
	if len(given.Slow) > 0 {
		s.Platform.Slow = given.Slow
	}
	return nil
}

// load lays the platform and workload files over the record, and that over the reference.
func (s *simulation) load(flags *pflag.FlagSet) (err error) {
	s.Platform, s.Workload = sim.ReferencePlatform(64), sim.ReferenceWorkload()
	if s.from != "" {
		err = s.adoptRecord(flags)
	}
	if err == nil && s.platform != "" {
		s.Platform, err = jsonfile.Read(s.platform, sim.DecodePlatform)
	}
	if err == nil && s.workload != "" {
		s.Workload, err = jsonfile.Read(s.workload, sim.DecodeWorkload)
	}
	return err
}

func (s *simulation) adoptRecord(flags *pflag.FlagSet) error {
	run, err := record.Read(s.from)
	if err != nil {
		return err
	}
	times := &farm.Record{Resumed: run.ResumedFrom, Lost: run.Lost, Master: run.Master, Workers: run.Workers, Message: run.Message}
	for i, round := range run.Rounds {
		if i >= run.ResumedFrom {
			times.Rounds = append(times.Rounds, round.Seconds)
		}
	}
	if s.Platform, s.Workload, err = sim.Fit(times, run.Slow); err != nil {
		return fmt.Errorf("%s: %w", s.from, err)
	}
	if !flags.Changed("sched") {
		s.Sched.Policy = run.Policy
	}
	if !flags.Changed("chunk") && s.Sched.Policy == run.Policy {
		s.Sched.Chunk = run.Chunk
	}
	if !flags.Changed("topology") {
		s.Topology = farm.Topology(run.Topology)
	}
	if !flags.Changed("master-works") {
		s.MasterWorks = run.MasterWorks && run.Ranks > 1 // a lone rank counts as one worker
	}
	return nil
}
