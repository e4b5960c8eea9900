package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/experiment/study"
	"github.com/gridboost/gridboost/sched/farm"
)

// sharedTraining is the job that all points of a study run.
type sharedTraining struct {
	flags            []string // in the form of study.Study.Train
	available, asked int      // the examples in the data, and those of --examples
}

// checkTraining finds what train would refuse, before any job waits in a queue to be told so.
func (s *sweeper) checkTraining(arguments []string, points []study.Point) (*sharedTraining, error) {
	t := &trainer{process: s.process}
	command := t.command()
	flags, err := canonicalFlags(command.Flags(), arguments)
	if err != nil {
		return nil, fmt.Errorf("in the training flags: %w", err)
	}
	if err := t.resolveFlags(command); err != nil {
		return nil, err
	}
	for _, p := range points {
		config := t.training.Farm
		config.Sched.Policy, config.Sched.Chunk, config.Topology = p.Policy, p.Chunk, farm.Topology(p.Topology)
		if err := config.Check(p.Ranks); err != nil {
			return nil, err
		}
	}
	available, err := t.countExamples(command.Flags())
	if err != nil {
		return nil, err
	}
	return &sharedTraining{flags: flags, available: available, asked: t.examples}, nil
}

// canonicalFlags parses train's flags, and spells them in one way whatever their order and the current folder.
func canonicalFlags(flags *pflag.FlagSet, arguments []string) ([]string, error) {
	values := map[string][]string{"threads": {"1"}}
	err := flags.ParseAll(arguments, func(flag *pflag.Flag, value string) (err error) {
		switch flag.Name {
		case "sched", "chunk", "topology":
			return fmt.Errorf("--%s is one of the study's settings: put it before the --", flag.Name)
		case "out", "report", "picture", "status-file", "checkpoint", "checkpoint-every", "time-limit", "workers", "workers-file":
			return fmt.Errorf("--%s has no place in a study, where each point is one whole run with files and ranks of its own", flag.Name)
		case "data", "labels", "pos", "neg":
			if value, err = filepath.Abs(value); err != nil {
				return err
			}
		}
		if err := flags.Set(flag.Name, value); err != nil {
			return err
		}
		if on, _ := strconv.ParseBool(value); flag.Value.Type() == "bool" {
			value = strconv.FormatBool(on)
		}
		if _, repeatable := flag.Value.(pflag.SliceValue); !repeatable {
			values[flag.Name] = nil
		}
		values[flag.Name] = append(values[flag.Name], value)
		return nil
	})
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("%q is not a flag", flags.Arg(0))
	}
	var line []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			line = append(line, "--"+name+"="+value)
		}
	}
	return line, err
}

// sizeWeakly sets the examples for each worker, once. By default the largest job has all of them.
func (job *sharedTraining) sizeWeakly(s *study.Study, mostRanks int) error {
	workers := s.Workers(mostRanks)
	s.PerWorker = cmp.Or(s.PerWorker, job.asked, max(fewestExamples, job.available/workers))
	if s.PerWorker*workers > job.available {
		return fmt.Errorf("--weak: %d workers with %d examples each need %d, and the data has %d", workers, s.PerWorker, s.PerWorker*workers, job.available)
	}
	return nil
}

// countExamples loads the data, to find its faults before any job is launched.
func (t *trainer) countExamples(flags *pflag.FlagSet) (int, error) {
	isTable, err := t.isTable(flags)
	if err != nil {
		return 0, err
	}
	if isTable {
		rows, err := t.loadAllRows()
		if err != nil {
			return 0, err
		}
		return rows.Table.Rows, nil
	}
	set, err := t.loadTwoClasses()
	if err != nil {
		return 0, err
	}
	if t.examples > set.Len() {
		return 0, tooFewExamples(t.examples, set)
	}
	return set.Len(), nil
}
