// Package report turns the records of runs into a page, charts and tables.
package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// Load reads records and studies, and makes sure that the runs of each study can be compared.
// Single records join the study if there is only one, and otherwise count as one more.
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
			if i := slices.IndexFunc(earlier, same); i < 0 {
				in.Runs = append(in.Runs, run)
			} else if in.Runs[i].Study == "" {
				in.Runs[i].Study = run.Study
			}
		}
	}
	if len(in.Runs) == 0 {
		return nil, fmt.Errorf("%s: no point of the study is done", paths[0])
	}
	in.nameStudies()
	for _, runs := range in.studies() {
		models := record.Models{BySize: in.Weak}
		if err := models.Add(runs...); err != nil {
			return nil, err
		}
	}
	return in, in.checkGrowth()
}

// studies groups the runs.
func (in *Input) studies() [][]record.File {
	return groupBy(in.Runs, func(run record.File) string { return run.Study })
}

// nameStudies shortens the studies' paths to their last parts where those differ. A lone study needs no name.
func (in *Input) nameStudies() {
	paths := each(in.studies(), func(runs []record.File) string { return runs[0].Study })
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	namesDiffer := len(groupBy(paths, filepath.Base)) == len(paths)
	for i, run := range in.Runs {
		switch {
		case len(paths) < 2:
			in.Runs[i].Study = ""
		case run.Study == "":
			in.Runs[i].Study = "(single records)"
		case namesDiffer:
			in.Runs[i].Study = filepath.Base(run.Study)
		}
	}
}

func (in *Input) read(path string) ([]record.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		s, err := study.Read(path)
		if err != nil {
			return nil, err
		}
		runs, missing, err := s.Runs()
		in.Missing, in.Weak = append(in.Missing, missing...), in.Weak || s.Weak()
		for i := range runs {
			runs[i].Study = filepath.Clean(path)
		}
		return runs, err
	}
	run, err := record.ReadFile(path)
	return []record.File{run}, err
}

// checkGrowth keeps strong scaling out of a report on weak scaling.
func (in *Input) checkGrowth() error {
	firsts := map[string]record.File{}
	for _, runs := range in.studies() {
		firsts[runs[0].Study] = runs[0]
	}
	for _, run := range in.Runs {
		first := firsts[run.Study]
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
	if p := run.SetupParts; outside(longest, p.Launch, p.Reading, p.Sending, p.Preparing) ||
		outside(1, run.POP.Parallel, run.POP.LoadBalance, run.POP.Communication) {
		return errors.New(`"setup" or "pop" holds an impossible figure`)
	}
	if run.ResumedFrom < 0 || run.Chunk < 0 {
		return errors.New(`"resumed_from" or "chunk" is negative`)
	}
	for i, round := range run.Rounds {
		if outside(longest, round.Seconds, round.ValidationLoss) || outside(1, round.Error, round.TrainError) {
			return fmt.Errorf("round %d has an impossible time or error", i+1)
		}
	}
	for _, w := range run.Workers {
		if outside(longest, w.Compute, w.Comm, w.Wait, w.Sending, w.Preparing) || w.Items < 0 {
			return fmt.Errorf("the worker of rank %d has an impossible time or number of features", w.Rank)
		}
	}
	return nil
}

func workersOf(run *record.Run) int { return len(run.Workers) + len(run.Lost) }

// whole reports whether a run's time is that of all the rounds on all the workers.
func whole(run *record.Run) bool {
	return run.ResumedFrom == 0 && len(run.Lost) == 0 && !run.Interrupted()
}
