package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/experiment/study"
	"github.com/gridboost/gridboost/internal/sys/flagfile"
	"github.com/gridboost/gridboost/internal/sys/urltext"
	"github.com/gridboost/gridboost/sched/farm"
)

// studiedCommand is the command after a study's --.
type studiedCommand struct {
	study.Task
	flags *pflag.FlagSet
	// trainer is nil unless the command is train.
	trainer *trainer
	// inputs are the files and folders that the command line names.
	inputs []string
}

// parseStudied reads a command with its arguments, or the flags of train alone.
func (p *process) parseStudied(words []string) (*studiedCommand, error) {
	c := new(studiedCommand)
	var command *cobra.Command
	if words[0] == "train" {
		words = words[1:]
	} else if !strings.HasPrefix(words[0], "-") {
		root := new(cobra.Command)
		root.AddCommand(p.cascadeCommand(), p.selectCommand(), p.runCommand())
		found, rest, err := root.Find(words)
		if err != nil || !found.Runnable() {
			return nil, fmt.Errorf("%q cannot be studied: give train, cascade, select, or run and a workload", words[0])
		}
		command, words, c.Command = found, rest, strings.TrimSpace(found.CommandPath())
	}
	if command == nil {
		c.trainer = p.newTrainer()
		command = c.trainer.command()
	}
	c.flags = command.Flags()
	err := cmp.Or(c.parseFlags(words), c.parseOperands(command))
	if err != nil {
		return nil, fmt.Errorf("in the flags of %s: %w", c.Name(), err)
	}
	share, err := c.flags.GetFloat64("sync") // Only run lshaped has this flag.
	c.ResultsVary = err == nil && share < 1
	return c, nil
}

// isExec tells the one command whose words cannot all be told from paths, and so are kept as typed.
func (c *studiedCommand) isExec() bool { return c.Command == "run exec" }

// parseFlags spells the flags in one way, whatever their order and the current folder.
func (c *studiedCommand) parseFlags(words []string) (err error) {
	type setting struct{ name, value, sortKey string }
	settings := []setting{{"threads", "1", "threads"}}
	set := func(name, value string) error {
		flag := c.flags.Lookup(name)
		value, err := sharedValue(flag, value)
		if err != nil {
			return err
		}
		key := flag.Name
		if flag.Value.Type() == "func" { // The order of --query and --query-list, for one, is that of the output.
			key, _, _ = strings.Cut(key, "-")
		} else if _, repeatable := flag.Value.(pflag.SliceValue); !repeatable {
			settings = slices.DeleteFunc(settings, func(s setting) bool { return s.name == flag.Name })
		}
		settings = append(settings, setting{flag.Name, value, key})
		return c.flags.Set(flag.Name, value)
	}
	if err := c.setFromWordsAndFiles(words, set); err != nil {
		return err
	}
	slices.SortStableFunc(settings, func(a, b setting) int { return cmp.Compare(a.sortKey, b.sortKey) })
	for _, s := range settings {
		if c.namesInput(s.name, s.value) {
			if s.value, err = c.addInput(s.value); err != nil {
				return err
			}
		}
		c.Train = append(c.Train, "--"+s.name+"="+s.value)
	}
	return nil
}

// setFromWordsAndFiles reads any --flags-file now, so that a later edit cannot change some of a study's runs.
func (c *studiedCommand) setFromWordsAndFiles(words []string, set func(name, value string) error) error {
	files := c.flags.StringArray("flags-file", nil, "")
	err := c.flags.ParseAll(words, func(flag *pflag.Flag, value string) error {
		if flag.Name == "flags-file" {
			return flag.Value.Set(value)
		}
		return set(flag.Name, value)
	})
	if err != nil {
		return err
	}
	for _, path := range slices.Backward(*files) {
		fileWords, err := flagfile.Read(path)
		if err == nil {
			err = setFlags(c.flags, path, fileWords, set)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sharedValue is a flag's value as study.json keeps it. It refuses the flags that points cannot share.
func sharedValue(flag *pflag.Flag, value string) (string, error) {
	switch name := flag.Name; {
	case slices.Contains([]string{"sched", "chunk", "topology", "virtual-workers", "platform"}, name):
		return "", fmt.Errorf("--%s is one of the study's settings: put it before the --", name)
	case slices.Contains([]string{
		"out", "report", "status-file", "time-limit", "trace", "workers", "workers-file", "generate",
	}, name):
		return "", fmt.Errorf("--%s has no place in a study, "+
			"where each point is one whole run with files and ranks of its own", name)
	case study.NamesOutput(name):
		return value, study.CheckOutputName(name, value)
	case name == "work-dir":
		return filepath.Abs(value)
	case flag.Value.Type() == "bool":
		if on, err := strconv.ParseBool(value); err == nil {
			return strconv.FormatBool(on), nil
		}
	}
	return value, nil
}

func (c *studiedCommand) namesInput(flag, value string) bool {
	if c.isExec() || value == "" || flag == "data" && (urltext.IsURL(value) || c.flags.Changed("host")) {
		return false
	}
	return flag == "validation" && !isFraction(value) || slices.Contains([]string{
		"data", "labels", "validation-labels", "pos", "neg", "images", "init", "time", "stoch",
	}, flag)
}

func (c *studiedCommand) addInput(path string) (string, error) {
	path, err := filepath.Abs(path)
	c.inputs = append(c.inputs, path)
	return path, err
}

func (c *studiedCommand) parseOperands(command *cobra.Command) (err error) {
	c.Operands = slices.Clone(c.flags.Args())
	switch {
	case c.isExec() && (c.flags.ArgsLenAtDash() != 0 || len(c.Operands) == 0):
		return errors.New("put the program after a second --")
	case c.isExec():
		c.Directory, err = os.Getwd()
		return err
	case len(c.Operands) > 0 && command.ValidateArgs(nil) == nil && command.ValidateArgs(c.Operands) != nil:
		return fmt.Errorf("%q is not a flag", c.Operands[0])
	case len(c.Operands) == 0 && c.Command == "run sort":
		return errors.New("name a file to sort")
	}
	for i, path := range c.Operands {
		if c.Operands[i], err = c.addInput(path); err != nil {
			return err
		}
	}
	c.flags.Lookup("out").Changed = true // The study gives it.
	return cmp.Or(command.ValidateArgs(c.Operands), command.ValidateRequiredFlags())
}

// defaultPolicy is the policy that the command has without --sched.
func (c *studiedCommand) defaultPolicy() string {
	if c.isExec() {
		return execPolicy(c.flags)
	}
	return "auto"
}

// check finds what the command would refuse, before any job waits in a queue to be told so.
// For train it loads the data, and returns the number of examples.
func (c *studiedCommand) check(points []study.Point) (examples int, err error) {
	shared, err := c.farmConfig()
	if err != nil {
		return 0, err
	}
	for _, p := range points {
		config := shared
		config.Sched.Policy, config.Sched.Chunk, config.Topology = p.Policy, p.Chunk, farm.Topology(p.Topology)
		if err = config.Check(p.Ranks); err == nil && p.Simulated {
			err = checkVirtual(config, "--virtual-workers")
		}
		if err != nil {
			return 0, err
		}
	}
	if c.trainer != nil {
		if err := c.trainer.resolveFlags(c.flags); err != nil {
			return 0, err
		}
		return c.trainer.countExamples(c.flags)
	}
	for _, path := range c.inputs {
		if _, err := os.Stat(path); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// farmConfig reads the runtime's flags among those of the command.
func (c *studiedCommand) farmConfig() (farm.Config, error) {
	runtimeFlags, flags := new(farmFlags), newFlagSet()
	runtimeFlags.register(flags, "item")
	flags.ParseErrorsAllowlist.UnknownFlags = true
	if err := flags.Parse(c.Train); err != nil {
		return farm.Config{}, err
	}
	return runtimeFlags.resolve(flags)
}
