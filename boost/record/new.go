package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// mpiWorld is *mpi.World, whose import would bring in cgo.
type mpiWorld interface {
	Library() string
	Transport() string
}

// New fills in what the runtime knows of a job, in a process that started at began. Call it on rank 0,
// before c is closed. Reports pool only runs whose results have the same hash.
func New(times *farm.Record, config farm.Config, c comm.Comm, began time.Time, resultHash [sha256.Size]byte) *Run {
	ranks := c.Size()
	run := &Run{
		Format: Format, Started: began.UTC().Format(time.RFC3339),
		Wall: time.Since(began).Seconds(), Setup: times.Began.Sub(began).Seconds() + times.Setup,
		Imbalance: times.Imbalance(), Efficiency: times.Efficiency(),
		Ranks: ranks, MasterWorks: config.MasterWorks || ranks == 1,
		Policy: cmp.Or(config.Sched.Policy, "auto"), Chunk: config.Sched.Chunk,
		Topology: string(cmp.Or(config.Topology, farm.Auto)), Slow: config.Slow,
		ResumedFrom: times.Resumed, Lost: times.Lost, Message: times.Message, Worthwhile: times.Worthwhile,
		Rounds: make([]Round, times.Resumed), Master: times.Master, Workers: times.Workers,
		Idle: times.Idle, Simulated: times.Simulated, CommandLine: commandLine(), Commit: commit(),
		Version: version(), JobID: jobID(), ModelHash: hex.EncodeToString(resultHash[:]),
	}
	if world, isMPI := c.(mpiWorld); isMPI {
		run.MPI, run.Transport = world.Library(), world.Transport()
	}
	if times.Simulated {
		run.Wall, run.Setup = times.Setup, times.Setup
		for _, seconds := range times.Rounds {
			run.Wall += seconds
		}
	}
	parts := times.SetupParts
	run.SetupParts = SetupParts{run.Setup - times.Setup + parts.Joining, parts.Reading, parts.Sending, parts.Preparing}
	run.Processor, run.Binding = run.processors(), run.binding()
	if times.Resumed > 0 {
		earlier := config.Checkpoints.RoundSeconds()
		for i := range min(times.Resumed, len(earlier)) {
			run.Rounds[i].Seconds = float64(earlier[i])
		}
	}
	for _, seconds := range times.Rounds {
		run.Rounds = append(run.Rounds, Round{Seconds: seconds})
	}
	run.derive()
	return run
}
