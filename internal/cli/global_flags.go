package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// globalFlags are those of every command.
type globalFlags struct {
	alone bool
	files []string
	log   string
}

func (p *process) addGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.BoolVar(&p.global.alone, "alone", false,
		"run as one process without MPI, even in a rank's shell (or set GRIDBOOST_ALONE=1)")
	flags.StringArrayVar(&p.global.files, "flags-file", nil,
		"read more flags from this `file`; the command line wins; repeatable")
	flags.StringVar(&p.global.log, "log", "", "also append the messages to this `file`, each with its time")
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if command.DisableFlagParsing { // Such a command applies them once it has parsed its flags.
			return nil
		}
		return badInput(p.applyGlobalFlags(command, command.Flags()))
	}
}

// wantsAlone looks ahead of the parser, so that help and mistakes are shown in any rank's shell.
// It unsets the variable, or each rank that a study or a job script starts would do the whole job.
func wantsAlone(arguments []string) bool {
	setting := os.Getenv("GRIDBOOST_ALONE")
	_ = os.Unsetenv("GRIDBOOST_ALONE") // The name is valid.
	if end := slices.Index(arguments, "--"); end >= 0 {
		arguments = arguments[:end]
	}
	return slices.Contains(arguments, "--alone") || isOn(setting) && !slices.Contains(arguments, "--alone=false")
}

func isOn(setting string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, setting)
}

func (p *process) applyGlobalFlags(command *cobra.Command, flags *pflag.FlagSet) error {
	if err := p.readFlagFiles(command, flags); err != nil {
		return err
	}
	if p.global.alone {
		p.launch, p.launched = mpi.Launch{}, false
		p.connectStreams()
	}
	for _, path := range p.global.files {
		if err := checkUnshared(flags, "flags-file", path); err != nil {
			return err
		}
	}
	if p.global.log == "" {
		return nil
	} else if err := checkUnshared(flags, "log", p.global.log); err != nil {
		return err
	}
	return p.startLog(p.global.log)
}

// checkUnshared refuses the file of a flag if another flag or an argument names it too.
func checkUnshared(flags *pflag.FlagSet, name, path string) (err error) {
	check := func(other string, values ...string) {
		if path != os.DevNull && slices.ContainsFunc(values, func(v string) bool { return safefile.Same(path, v) }) {
			err = fmt.Errorf("%s and --%s are the same file, %s", other, name, path)
		}
	}
	check("an argument", flags.Args()...)
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Changed || f.Name == name {
			return
		} else if list, isList := f.Value.(pflag.SliceValue); isList {
			check("--"+f.Name, list.GetSlice()...)
		} else {
			check("--"+f.Name, f.Value.String())
		}
	})
	return err
}
