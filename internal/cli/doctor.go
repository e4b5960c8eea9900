package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/experiment/doctor"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// doctorRun is the doctor command.
type doctorRun struct {
	*process
	result   resultFlags
	sites    []string
	timeout  time.Duration
	platform string
}

func (p *process) doctorCommand() *cobra.Command {
	d := &doctorRun{process: p, timeout: 30 * time.Second}
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check a launch: MPI, hosts, cores, round trips and builds",
		Long: `Doctor shows the MPI library and each rank's host, site, cores and round trip to rank 0.
Start it as you would start train. It fails if a rank runs another build or does not answer.`,
		Example: `  gridboost doctor
  mpirun --hostfile hostfiles/one-cluster --bind-to none gridboost doctor
  srun --mpi=pmix --ntasks=64 gridboost doctor --json --write-platform cluster.json`,
		Args: cobra.NoArgs,
		RunE: d.run,
	}
	flags := command.Flags()
	d.result.register(flags)
	addSites(flags, &d.sites)
	flags.Var((*durationFlag)(&d.timeout), "timeout", "how long to wait for MPI to start, and for a rank to answer")
	flags.StringVar(&d.platform, "write-platform", "",
		"measure the network, and save it in a `file` for the --platform of train and simulate")
	return command
}

func (d *doctorRun) run(*cobra.Command, []string) error {
	if d.timeout < 100*time.Millisecond {
		return badInput(errors.New("--timeout must be at least 100ms"))
	}
	if d.platform != "" && (!d.launched || d.launch.Size == 1) {
		return badInput(errors.New("--write-platform measures the network: start at least 2 ranks with mpirun or srun"))
	}
	sites, err := parseEach("--site", d.sites, parseSite)
	if err != nil {
		return badInput(err)
	}
	own := doctor.Probe(mpi.Library())
	return d.runInWorld(d.limitStart(mpi.Init, d.timeout, "--timeout"), func(c comm.Comm) error {
		if c.Rank() != 0 {
			return doctor.Answer(c, own, d.timeout)
		}
		ranks, err := doctor.Survey(c, own, d.timeout, d.platform != "")
		if err != nil {
			return err
		}
		report, err := doctor.Diagnose(ranks, d.launch.Launcher, sites)
		if err != nil {
			return err
		}
		return d.writeDiagnosis(report)
	})
}

// writeDiagnosis checks the outputs only now, as the other ranks would wait for a rank 0 that had left.
func (d *doctorRun) writeDiagnosis(report *doctor.Report) error {
	err := checkOutputs(nil, d.result.path(), namedPath{"--write-platform", d.platform})
	if err == nil {
		err = d.writeResult(d.result, report, verbatim(report.Text()))
	}
	if err == nil && d.platform != "" {
		err = d.writePlatform(report)
	}
	if err = errors.Join(report.Err(), err); report.AnySilent() {
		return silentRankError{err}
	}
	return err
}

func (d *doctorRun) writePlatform(report *doctor.Report) error {
	platform, err := report.Platform()
	if err != nil {
		return err
	}
	file, err := sim.EncodePlatform(platform)
	if err != nil {
		return err
	}
	return safefile.WriteBytes(d.platform, file)
}

// silentRankError has the job aborted, since closing it would wait for the silent rank.
type silentRankError struct{ error }

func (silentRankError) Is(target error) bool { return target == farm.ErrSilent }
