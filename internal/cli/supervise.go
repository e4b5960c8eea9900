package cli

import (
	"errors"
	"os/signal"
	"syscall"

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
	command.RunE = func(_ *cobra.Command, line []string) error {
		signal.Notify(stopSignals, syscall.SIGTERM, syscall.SIGINT)
		if !signal.Ignored(syscall.SIGHUP) { // A job under nohup must outlive its terminal.
			signal.Notify(stopSignals, syscall.SIGHUP)
		}
		job := supervise.Job{Line: line, Signals: stopSignals, Stdout: p.stdout, Stderr: p.stderr}
		p.concluded = true // The job prints its own messages.
		if *slurm {
			return exitStatus(job.Slurm())
		} else if *oar != "" {
			return exitStatus(job.OAR(*oar))
		}
		return exitStatus(job.Survive())
	}
	return command
}

func exitStatus(status int) error { return statusError{errors.New("the job has ended"), status} }
