package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/experiment/doctor"
	"github.com/gridboost/gridboost/sched/farm"
)

// examiner is the doctor command.
type examiner struct {
	*process
	result  resultFlags
	sites   []string
	timeout time.Duration
}

func (p *process) doctorCommand() *cobra.Command {
	e := &examiner{process: p, timeout: 30 * time.Second}
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check a launch: MPI, hosts, cores, round trips and builds",
		Long: `Doctor shows the MPI library and each rank's host, site, cores and round trip to rank 0.
Start it as you would start train. It fails if a rank runs another build or does not answer.`,
		Example: `  gridboost doctor
  mpirun --hostfile hostfiles/one-cluster --bind-to none gridboost doctor
  srun --mpi=pmix --ntasks=64 gridboost doctor --json`,
		Args: cobra.NoArgs,
		RunE: e.run,
	}
	flags := command.Flags()
	e.result.register(flags)
	addSites(flags, &e.sites)
	flags.Var((*durationFlag)(&e.timeout), "timeout", "how long to wait for MPI to start, and for a rank to answer")
	return command
}

func (e *examiner) run(*cobra.Command, []string) error {
	if e.timeout < 100*time.Millisecond {
		return badInput(errors.New("--timeout must be at least 100ms"))
	}
	sites, err := parseEach("--site", e.sites, parseSite)
	if err != nil {
		return badInput(err)
	}
	own := doctor.Probe(mpi.Library())
	watchdog := e.watchStart(own.Host)
	defer watchdog.Stop()
	return e.together(func(c comm.Comm) error {
		watchdog.Stop()
		if c.Rank() != 0 {
			return doctor.Answer(c, own, e.timeout)
		}
		ranks, err := doctor.Survey(c, own, e.timeout)
		if err != nil {
			return err
		}
		report, err := doctor.Diagnose(ranks, e.launch.Launcher, sites)
		if err != nil {
			return err
		}
		return e.tell(report)
	})
}

// watchStart ends the process unless it is stopped in time, as MPI_Init waits for ever for a missing rank.
func (e *examiner) watchStart(hostName string) *time.Timer {
	limit := e.timeout
	if e.launch.Rank != 0 {
		limit *= 2 // rank 0 speaks first, if it can
	}
	return time.AfterFunc(limit, func() {
		printError(e.ownStderr, fmt.Errorf("rank %d on %s: MPI did not start within %v: a rank is missing or cannot be reached, or the job needs a longer --timeout",
			e.launch.Rank, hostName, limit))
		os.Exit(statusFailed)
	})
}

// tell checks --out only now, as the other ranks would wait for a rank 0 that had left.
func (e *examiner) tell(report *doctor.Report) error {
	err := badInput(checkOutputs(nil, e.result.path()))
	if err == nil {
		err = e.writeResult(e.result, report, report.Print)
	}
	if err = errors.Join(report.Err(), err); report.AnyMute() {
		return muteError{err}
	}
	return err
}

// muteError has the job aborted, since closing it would wait for the mute rank.
type muteError struct{ error }

func (muteError) Is(target error) bool { return target == farm.ErrSilent }
