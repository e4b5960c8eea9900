package cli

import (
	"crypto/sha256"
	"fmt"
	"math"
	"runtime/debug"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/record"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/plural"
	"github.com/gridboost/gridboost/sched/farm"
)

// farmCommand is what the commands that run on the master-worker runtime have in common.
type farmCommand struct {
	*process
	farm   farmFlags
	report string
	// inputs must not be overwritten by outputs. Neither includes the runtime's own files.
	inputs, outputs []namedPath
	checkpointInUse bool
}

// configure starts the status file and resolves the runtime's flags. An interrupted job is saved beside out.
func (f *farmCommand) configure(flags *pflag.FlagSet, out string) (farm.Config, error) {
	f.inputs = append(f.inputs, namedPath{"--platform", f.farm.virtual.file})
	if err := f.claimStatusFile(&f.farm, slices.Concat(f.inputs, f.outputs)); err != nil {
		return farm.Config{}, err
	}
	f.farm.config.Notice = f.notice
	f.farm.config.OnWarning = func(warning farm.Warning) { f.warn(warning.Text) }
	if err := f.farm.virtual.resolve(flags, &f.farm.config, f.launch.Size); err != nil {
		return farm.Config{}, err
	}
	if c := &f.farm.config.Checkpoints; c.Path == "" {
		c.Rescue = rescuePath(out, f.lock)
	} else {
		f.checkpointInUse = !f.lock(c.Path)
	}
	return f.farm.resolve(flags)
}

// checkFiles is for rank 0 alone, as the others need not reach the files.
func (f *farmCommand) checkFiles() error {
	if f.checkpointInUse {
		return badInput(fmt.Errorf("the checkpoint %s is in use by another run: "+
			"wait for that to end, or name another file", f.farm.config.Checkpoints.Path))
	}
	return checkOutputs(f.inputs, slices.Concat(f.outputs, f.farm.outputs())...)
}

// newRecord starts the record of a job whose result has the given hash.
func (f *farmCommand) newRecord(times *farm.Record, c comm.Comm, resultHash [sha256.Size]byte) *record.Run {
	return f.stamp(record.New(times, f.farm.config, c, f.began, resultHash))
}

// reportStop writes --report if err is an interruption, and returns err. Workload is empty for a training.
func (f *farmCommand) reportStop(err error, c comm.Comm, workload string) error {
	times := farm.RecordSoFar(err)
	if times == nil || f.report == "" {
		return err
	}
	if refusal := f.checkFiles(); refusal != nil { // The job may have been stopped before it checked them.
		return f.afterStop(err, refusal)
	}
	run := f.newRecord(times, c, [sha256.Size]byte{})
	run.Workload, run.Threads, run.Stop, run.ModelHash = workload, times.Workers[0].Threads, record.Interrupted, ""
	return f.afterStop(err, run.Write(f.report))
}

// afterStop keeps an interruption as the outcome, even if the report of it has failed.
func (f *farmCommand) afterStop(interruption, reporting error) error {
	if reporting != nil {
		f.warn(reporting.Error())
	}
	return interruption
}

// stamp adds to a record what only the command knows.
func (f *farmCommand) stamp(run *record.Run) *record.Run {
	run.MPI, run.Version = mpi.Library(), version()
	if v := f.farm.virtual; v.platform != nil {
		run.MPI, run.Platform, run.PlatformName = "", v.platform, v.name
	}
	return run
}

// The memory plans allow an eighth for garbage, and nothing for what the readers leave behind.

func limitGarbage()   { debug.SetGCPercent(10) }
func releaseGarbage() { debug.FreeOSMemory() }

func describeMemory(plan boost.MemoryPlan) string {
	used := min(plan.Fixed+plan.Prepared, plan.Budget)
	text := fmt.Sprintf("%s on %s of %s; memory per rank: %v of %v", plural.Count(plan.Features, "feature"),
		plural.Count(plan.Workers, "worker"), plural.Count(plan.Threads, "thread"),
		host.Bytes(used), host.Bytes(plan.Budget))
	if fitting := plan.Fitting(); fitting < 1 {
		text += fmt.Sprintf("; %.0f%% of the features are recomputed every round (%v would hold them all)",
			math.Ceil(100*(1-fitting)), host.Bytes(plan.Fixed+plan.Prepared))
	}
	return text
}
