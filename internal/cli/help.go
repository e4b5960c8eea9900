package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// These are the annotations that a flag can have.
const (
	choicesNote = "choices" // lists the values that the shell completes
	runtimeNote = "runtime" // makes the help list the flag under runtimeHeading
)

const runtimeHeading = "Runtime flags:"

func annotate(flag *pflag.Flag, note string, values ...string) {
	if flag.Annotations == nil {
		flag.Annotations = map[string][]string{}
	}
	flag.Annotations[note] = values
}

// setUpHelp gives the finished tree its help and its completions.
func setUpHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("flagSections", flagSections)
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(),
		".LocalFlags.FlagUsages", "flagSections .LocalFlags", 1))
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	eachCommand(root, func(command *cobra.Command) {
		if command.Name() == "help" {
			command.Args = knownTopic
		}
		command.Flags().SortFlags = false
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if choices := flag.Annotations[choicesNote]; choices != nil {
				complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
				_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // the flag exists
			}
		})
	})
}

// knownTopic makes it a mistake to ask for help with a command that does not exist.
func knownTopic(help *cobra.Command, words []string) error {
	command, rest, err := help.Root().Find(words)
	if err == nil && len(rest) > 0 && command.HasSubCommands() {
		err = fmt.Errorf("unknown command %q for %q", rest[0], command.CommandPath())
	}
	return err
}

// flagSections lists a command's own flags, and then those of the runtime.
func flagSections(flags *pflag.FlagSet) string {
	own, shared := newFlagSet(), newFlagSet()
	flags.VisitAll(func(flag *pflag.Flag) {
		if _, ofRuntime := flag.Annotations[runtimeNote]; ofRuntime {
			shared.AddFlag(flag)
		} else {
			own.AddFlag(flag)
		}
	})
	if !shared.HasFlags() {
		return own.FlagUsages()
	}
	return own.FlagUsages() + "\n" + runtimeHeading + "\n" + shared.FlagUsages()
}

// newFlagSet keeps its flags in the order of their registration.
func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	return flags
}
