// Package report turns the records of runs into a page, charts and tables.
package report

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/experiment/study"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// Input is the runs to report on.
type Input struct {
	Runs []record.File
	// Missing names the points of studies that have no record.
	Missing []string
	// Weak says that the examples grow with the workers.
	Weak bool
}

// Load reads records and studies, and makes sure that they can be compared.
func Load(paths []string, weak bool) (*Input, error) {
	in := &Input{Weak: weak}
	for _, path := range paths {
		runs, err := in.read(path)
		if err != nil {
			return nil, err
		}
		earlier := in.Runs
		for _, run := range runs {
			if err := check(run.Run); err != nil {
				return nil, fmt.Errorf("%s: %w", run.Path, err)
			}
			same := func(f record.File) bool { return f.Wall == run.Wall && safefile.Same(f.Path, run.Path) }
			if !slices.ContainsFunc(earlier, same) {
				in.Runs = append(in.Runs, run)
			}
		}
	}
	if len(in.Runs) == 0 {
		return nil, fmt.Errorf("%s: no point of the study is done", paths[0])
	}
	models := record.Models{BySize: in.Weak}
	if err := models.Add(in.Runs...); err != nil {
		return nil, err
	}
	return in, in.checkGrowth()
}

func (in *Input) read(path string) ([]record.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		s, err := study.Read(path)
		if err != nil {
			return nil, err
		}
		runs, missing, err := s.Runs()
		in.Missing, in.Weak = append(in.Missing, missing...), in.Weak || s.Weak()
		return runs, err
	}
	run, err := record.ReadFile(path)
	return []record.File{run}, err
}

// checkGrowth keeps strong scaling out of a report on weak scaling.
func (in *Input) checkGrowth() error {
	first := in.Runs[0]
	for _, run := range in.Runs {
		if in.Weak && run.Examples*workersOf(first.Run) != first.Examples*workersOf(run.Run) {
			return fmt.Errorf("%s and %s differ in their examples for each worker (%d/%d and %d/%d), "+
				"so they are not weak scaling",
				first.Path, run.Path, first.Examples, workersOf(first.Run), run.Examples, workersOf(run.Run))
		}
	}
	return nil
}

// check refuses figures that no run can have, as they cannot be drawn.
func check(run *record.Run) error {
	outside := func(most float64, values ...float64) bool { return slices.Min(values) < 0 || slices.Max(values) > most }
	const longest = 1e9
	if run.Wall < 1e-9 || outside(longest, run.Wall, run.Setup, run.Message) {
		return errors.New(`"wall_s", "setup_s" or "message_s" is not a possible time`)
	}
	if run.ResumedFrom < 0 || run.Chunk < 0 {
		return errors.New(`"resumed_from" or "chunk" is negative`)
	}
	for i, round := range run.Rounds {
		if outside(longest, round.Seconds) || outside(1, round.Error, round.TrainError) {
			return fmt.Errorf("round %d has an impossible time or error", i+1)
		}
	}
	for _, w := range run.Workers {
		if outside(longest, w.Compute, w.Comm, w.Wait) || w.Items < 0 {
			return fmt.Errorf("the worker of rank %d has an impossible time or number of features", w.Rank)
		}
	}
	return nil
}

func workersOf(run *record.Run) int { return len(run.Workers) + len(run.Lost) }

// whole reports whether a run's time is that of all the rounds on all the workers.
func whole(run *record.Run) bool { return run.ResumedFrom == 0 && len(run.Lost) == 0 }
