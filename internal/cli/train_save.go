package cli

import (
	"crypto/sha256"
	"fmt"
	"io"
	"time"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/picture"
	"github.com/gridboost/gridboost/internal/record"
	"github.com/gridboost/gridboost/internal/safefile"
)

// write writes to a file, or to standard output if there is no path.
func (p *process) write(path string, write func(io.Writer) error) error {
	if path == "" {
		return write(p.stdout)
	}
	return safefile.Write(path, write)
}

func (t *trainer) save(result *boost.Result, ranks int) error {
	model, err := result.Model.Encode()
	if err != nil {
		return err
	}
	if err := t.write(t.out, func(w io.Writer) error { _, err := w.Write(model); return err }); err != nil {
		return err
	}
	if t.report != "" {
		file, err := t.record(result, model, ranks).Encode()
		if err == nil {
			err = safefile.WriteBytes(t.report, file)
		}
		if err != nil {
			return err
		}
	}
	if t.picture == "" {
		return nil
	}
	features := make([][][5]int, len(result.Model.Stumps))
	for i, stump := range result.Model.Stumps {
		for _, rect := range stump.Feature.Rects {
			features[i] = append(features[i], rect)
		}
	}
	return safefile.Write(t.picture, func(w io.Writer) error { return picture.Features(w, t.set, features) })
}

func (t *trainer) record(result *boost.Result, model []byte, ranks int) *record.Run {
	times, config := result.Record, t.training.Farm
	run := &record.Run{
		Format: record.Format, Wall: time.Since(t.began).Seconds(), Imbalance: times.Imbalance(), Stop: string(result.Stop),
		Setup: times.Began.Sub(t.began).Seconds() + times.Setup,
		Ranks: ranks, Threads: t.plan.Threads, MasterWorks: config.MasterWorks || ranks == 1,
		Policy: config.Sched.Policy, Chunk: config.Sched.Chunk, Topology: string(config.Topology), Slow: config.Slow,
		Kernel: t.training.Kernel, ISA: result.ISA, MPI: mpi.Library(), JobID: jobID(),
		Version: version(), Started: t.began.UTC().Format(time.RFC3339),
		Examples: t.plan.Examples, Features: t.plan.Features, Variant: string(t.training.Variant),
		DataHash: result.DataHash, ModelHash: fmt.Sprintf("%x", sha256.Sum256(model)),
		ResumedFrom: times.Resumed, Lost: times.Lost, Message: times.Message, Worthwhile: times.Worthwhile,
		Rounds: []record.Round{}, Master: times.Master, Workers: times.Workers,
	}
	last := &run.Setup
	for i, seconds := range append(make([]float64, times.Resumed), times.Rounds...) {
		if i == len(result.Votes) { // a round in which nothing beat chance
			*last += seconds
			break
		}
		run.Rounds = append(run.Rounds, record.Round{Seconds: seconds, Error: result.Votes[i].Error, TrainError: result.Votes[i].TrainError})
		last = &run.Rounds[i].Seconds
	}
	return run
}
