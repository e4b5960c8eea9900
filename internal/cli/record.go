package cli

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
)

// newRecord fills in what the runtime knows of a job whose result is the given file.
func (p *process) newRecord(times *farm.Record, config farm.Config, ranks int, result []byte) *record.Run {
	run := &record.Run{
		Format: record.Format, Wall: time.Since(p.began).Seconds(), Imbalance: times.Imbalance(), Efficiency: times.Efficiency(),
		Setup: times.Began.Sub(p.began).Seconds() + times.Setup,
		Ranks: ranks, MasterWorks: config.MasterWorks || ranks == 1,
		Policy: config.Sched.Policy, Chunk: config.Sched.Chunk, Topology: string(config.Topology), Slow: config.Slow,
		MPI: mpi.Library(), JobID: jobID(), Version: version(), Started: p.began.UTC().Format(time.RFC3339),
		ModelHash:   fmt.Sprintf("%x", sha256.Sum256(result)),
		ResumedFrom: times.Resumed, Lost: times.Lost, Message: times.Message, Worthwhile: times.Worthwhile,
		Rounds: make([]record.Round, times.Resumed), Master: times.Master, Workers: times.Workers,
	}
	for _, seconds := range times.Rounds {
		run.Rounds = append(run.Rounds, record.Round{Seconds: seconds})
	}
	return run
}

// trainingRecord is newRecord for a job that trains.
func (p *process) trainingRecord(times *farm.Record, config farm.Config, plan boost.MemoryPlan, ranks int, result []byte) *record.Run {
	run := p.newRecord(times, config, ranks, result)
	run.Threads, run.Examples, run.Features = plan.Threads, plan.Examples, plan.Features
	return run
}

func writeRecord(path string, run *record.Run) error {
	file, err := run.Encode()
	if err != nil {
		return err
	}
	return safefile.WriteBytes(path, file)
}
