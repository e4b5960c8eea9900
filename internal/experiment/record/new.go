package record

import (
	"time"

	"github.com/gridboost/gridboost/sched/farm"
)

// New fills in what the runtime knows of a job, in a process that started at began.
func New(times *farm.Record, config farm.Config, ranks int, began time.Time) *Run {
	run := &Run{
		Format: Format, Started: began.UTC().Format(time.RFC3339),
		Wall: time.Since(began).Seconds(), Setup: times.Began.Sub(began).Seconds() + times.Setup,
		Imbalance: times.Imbalance(), Efficiency: times.Efficiency(),
		Ranks: ranks, MasterWorks: config.MasterWorks || ranks == 1,
		Policy: config.Sched.Policy, Chunk: config.Sched.Chunk, Topology: string(config.Topology), Slow: config.Slow,
		ResumedFrom: times.Resumed, Lost: times.Lost, Message: times.Message, Worthwhile: times.Worthwhile,
		Rounds: make([]Round, times.Resumed), Master: times.Master, Workers: times.Workers,
		Idle: times.Idle, Simulated: times.Simulated, CommandLine: commandLine(), Commit: commit(),
	}
	if times.Simulated {
		run.Wall, run.Setup = VirtualSeconds(times), times.Setup
	}
	parts := times.SetupParts
	run.SetupParts = SetupParts{run.Setup - times.Setup + parts.Joining, parts.Reading, parts.Sending, parts.Preparing}
	run.Processor, run.Binding = run.processors(), run.binding()
	for _, seconds := range times.Rounds {
		run.Rounds = append(run.Rounds, Round{Seconds: seconds})
	}
	run.Derive()
	return run
}
