// Package queries runs a command over fragments of data for each of many queries, and gives the
// output of running the commands one by one. A query is a round on the farm.
package queries

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/filesum"
	"github.com/gridboost/gridboost/sched/farm"
)

// Request describes a job. Only rank 0 needs the Inputs.
type Request struct {
	Command Command
	Inputs
	// WorkDir holds the outputs that are too large for a message. If it is empty, a folder is chosen.
	WorkDir string
	// Stderr gets the end of each successful command's standard error, on the rank that ran the command.
	Stderr io.Writer
	// Progress, if set, is called on rank 0 after each query.
	Progress func(done, queries int)
}

// files lists what may be files that decide the output. A script is the program, or the first argument of one.
func (r Request) files() []string {
	script := slices.Clone(r.Command.Words[:min(2, len(r.Command.Words))])
	if !strings.Contains(script[0], "/") {
		script = script[1:]
	}
	return slices.Concat(r.Fragments, slices.Concat(coarsestFirst(r.Partitions)...), r.Data, r.Queries, script)
}

// manifest is what rank 0 tells all ranks.
type manifest struct {
	Queries    []string // A job without queries has one empty query.
	Partitions partitions
	Files      dataFiles
	Spill      spillDir
}

func (m *manifest) source() source {
	if len(m.Files) > 0 {
		return m.Files
	}
	return m.Partitions
}

// Run is called on every rank, and returns the output on rank 0. No command is running once it returns.
func Run(ctx context.Context, c comm.Comm, config farm.Config, r Request) (*Output, error) {
	config.Sched.Processes = true
	if config.Sched.Chunk == 0 {
		config.Sched.Chunk = r.firstChunk(config, c.Size())
	}
	// An interruption reaches the commands only through the farm, so that it is not taken for their failure.
	running, stop := context.WithCancel(context.Background())
	j := &job{request: r, checkpoints: config.Checkpoints, runner: newRunner(r.Command.Success, r.Stderr), ctx: running}
	record, err := farm.Run(ctx, c, config, farm.App{
		Load: j.load, Open: j.open,
		Identity: func() map[string]string { return j.identity },
		Progress: func(float64) error {
			if r.Progress != nil {
				r.Progress(j.round, len(j.Queries))
			}
			return nil
		},
	})
	stop()
	j.busy.Lock()
	defer j.busy.Unlock()
	if j.runner.close(); c.Rank() != 0 {
		return nil, err
	}
	if err != nil {
		j.Spill.abandon(j.checkpoints)
		return nil, err
	}
	hash := identityDigest(j.identity)
	return &Output{Record: record, Items: j.source().items(), Commands: j.commands, DataHash: hash, job: j}, nil
}

// enter begins a call that Run must wait for, unless the job is over. The caller ends it with busy.RUnlock.
func (j *job) enter() error {
	j.busy.RLock()
	err := j.ctx.Err()
	if err != nil {
		j.busy.RUnlock()
	}
	return err
}

func (j *job) load(places []farm.Place) ([][]byte, error) {
	m, identity, err := j.request.describe()
	if err == nil && j.checkpoints.Path != "" {
		identity["?the content"], err = filesum.Files(j.request.files())
	}
	if err != nil {
		return nil, farm.InputError{Err: err}
	}
	if err := j.enter(); err != nil {
		return nil, err
	}
	defer j.busy.RUnlock()
	identity["the command"] = digest(fmt.Sprintf("%q %d", j.request.Command.Words, j.request.Command.Success))
	if m.Spill, err = newSpillDir(j.request.WorkDir, j.checkpoints, identityDigest(identity), places); err != nil {
		return nil, farm.InputError{Err: err}
	}
	j.identity, j.Spill = identity, m.Spill
	var data bytes.Buffer
	err = gob.NewEncoder(&data).Encode(m) // JSON would change names that are not UTF-8.
	return [][]byte{data.Bytes()}, err
}

func (j *job) open(data [][]byte, place farm.Place) (farm.Job, error) {
	if err := j.enter(); err != nil {
		return nil, err
	}
	defer j.busy.RUnlock()
	j.place = place
	err := gob.NewDecoder(bytes.NewReader(data[0])).Decode(&j.manifest)
	if err == nil && j.request.WorkDir != "" {
		err = j.Spill.checkShared()
	}
	return j, err
}
