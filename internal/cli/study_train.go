package cli

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/experiment/study"
	"github.com/gridboost/gridboost/sched/farm"
)

// checkTraining finds what train would refuse, before any job waits in a queue to be told so.
// It returns the flags in the form of study.Study.Train, and the number of examples in the data.
func (t *trainer) checkTraining(arguments []string, points []study.Point) (line []string, examples int, err error) {
	flags := t.command().Flags()
	if line, err = canonicalFlags(flags, arguments); err != nil {
		return nil, 0, fmt.Errorf("in the training flags: %w", err)
	}
	if err := t.resolveFlags(flags); err != nil {
		return nil, 0, err
	}
	for _, p := range points {
		config := t.training.Farm
		config.Sched.Policy, config.Sched.Chunk, config.Topology = p.Policy, p.Chunk, farm.Topology(p.Topology)
		if err := config.Check(p.Ranks); err != nil {
			return nil, 0, err
		}
	}
	examples, err = t.countExamples(flags)
	return line, examples, err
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
