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
	return f.farm.resolve(flags, out)
}

// checkFiles is for rank 0 alone, as the others need not reach the files.
func (f *farmCommand) checkFiles() error {
	return checkOutputs(f.inputs, slices.Concat(f.outputs, f.farm.outputs())...)
}

// newRecord starts the record of a job whose result has the given hash.
func (f *farmCommand) newRecord(times *farm.Record, c comm.Comm, resultHash [sha256.Size]byte) *record.Run {
	return f.stamp(record.New(times, f.farm.config, c, f.began, resultHash))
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
