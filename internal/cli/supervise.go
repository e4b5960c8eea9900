package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/internal/sys/supervise"
)

// superviseCommand is hidden, as users reach it through the job scripts.
func (p *process) superviseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:    "supervise [flags] -- LAUNCHER ARGUMENT...",
		Short:  "Run a launcher for a job script; without flags, as scripts/survive does",
		Args:   cobra.MinimumNArgs(1),
		Hidden: true,
	}
	slurm := command.Flags().Bool("slurm", false, "requeue this Slurm job until it is done")
	oar := command.Flags().String("oar", "", "resubmit this OAR job until it is done; its files have this `prefix`")
	pbs := command.Flags().String("pbs", "", "run this PBS job; its files have this `prefix`")
	count := command.Flags().Uint("arguments", 0, "the last `N` words are the user's: any command, or flags of train")
	defaults := command.Flags().StringArray("default", nil, "a `NAME=VALUE` for a command that lacks that flag")
	command.RunE = func(_ *cobra.Command, line []string) error {
		catchStopSignals()
		job := supervise.Job{Line: line, Signals: stopSignals, Stdout: p.stdout, Stderr: p.stderr}
		job.Defaults = *defaults
		resumes := true
		if command.Flags().Changed("arguments") {
			var err error
			if resumes, err = fitToCommand(&job, *count); err != nil {
				return err
			}
		}
		p.concluded = true // The job prints its own messages.
		switch {
		case !resumes:
			return exitStatus(job.Once(*oar + *pbs))
		case *slurm:
			return exitStatus(job.Slurm())
		case *oar != "":
			return exitStatus(job.OAR(*oar))
		case *pbs != "":
			return exitStatus(job.PBS(*pbs))
		}
		return exitStatus(job.Survive())
	}
	return command
}

// fitToCommand prepares a job whose line ends in gridboost and count arguments, and reports whether it can resume.
// A command with no work to spread runs without the launcher.
func fitToCommand(job *supervise.Job, count uint) (resumes bool, _ error) {
	if count >= uint(len(job.Line)) {
		return false, badInput(errors.New("--arguments leaves no program to run"))
	}
	first := len(job.Line) - int(count)
	if count == 0 || strings.HasPrefix(job.Line[first], "-") {
		job.Line = slices.Insert(job.Line, first, "train")
	}
	command, _, _ := Commands().Find(job.Line[first:]) // An unknown command is refused when it runs.
	if !spreads(command) {
		job.Line = job.Line[first-1:]
	}
	job.OwnCheckpoint = command.Name() == "traincascade"
	return command.Flags().Lookup("checkpoint") != nil, nil
}

func exitStatus(status int) error { return statusError{errors.New("the job has ended"), status} }
