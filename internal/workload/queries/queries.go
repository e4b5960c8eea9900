// Package queries runs a command over fragments of data for each of many queries, and gives the
// output of running the commands one by one. A query is a round on the farm.
package queries

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"sync"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// Request describes a job. Only rank 0 needs the Inputs.
type Request struct {
	Command Command
	Inputs
	// WorkDir is where large outputs wait; if empty, a place is chosen.
	WorkDir string
	// Stderr gets the end of what each successful command wrote to its own, on the rank that ran it.
	Stderr io.Writer
	// Progress, if set, is called on rank 0 after each query.
	Progress func(done, queries int)
}

// manifest is what rank 0 tells all ranks.
type manifest struct {
	Queries    []string // one empty query if there are none
	Partitions partitions
	Files      dataFiles
	Spool      spool
}

func (m *manifest) source() source {
	if len(m.Files) > 0 {
		return m.Files
	}
	return m.Partitions
}

// session is one rank's part in a job.
type session struct {
	Request
	checkpoints farm.Checkpoints
	identity    map[string]string
	spool       *spool // on rank 0, once it is made
	job         *job

	// The farm may return while its calls still run. They hold busy, and give up when ctx ends.
	ctx  context.Context
	busy sync.RWMutex
}

// Run is called on every rank, and returns the output on rank 0. No command is running once it returns.
func Run(ctx context.Context, c comm.Comm, config farm.Config, r Request) (*Output, error) {
	config.Sched.Processes = true
	if config.Sched.Chunk == 0 {
		config.Sched.Chunk = r.firstChunk(config, c.Size())
	}
	// An interruption reaches the commands only through the farm, so that it is not taken for their failure.
	running, stop := context.WithCancel(context.Background())
	s := &session{Request: r, checkpoints: config.Checkpoints, ctx: running}
	record, err := farm.Run(ctx, c, config, farm.App{
		Load: s.load, Open: s.open, Progress: s.progress,
		Identity: func() map[string]string { return s.identity },
	})
	stop()
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.job != nil {
		s.job.runner.close()
	}
	if err != nil || c.Rank() != 0 {
		if s.spool != nil {
			s.spool.abandon(s.checkpoints)
		}
		return nil, err
	}
	return &Output{
		Record: record, Items: s.job.items, Commands: s.job.commands, DataHash: digest(s.identity),
		results: s.job.results, spooled: s.job.spooled, spool: s.spool, checkpoints: s.checkpoints,
	}, nil
}

// enter begins a call that Run must wait for, unless the job is over. It is ended by busy.RUnlock.
func (s *session) enter() error {
	s.busy.RLock()
	if s.ctx.Err() != nil {
		s.busy.RUnlock()
		return s.ctx.Err()
	}
	return nil
}

func (s *session) load(places []farm.Place) ([][]byte, error) {
	m, identity, err := s.survey()
	if err != nil {
		return nil, farm.InputError{Err: err}
	}
	if err := s.enter(); err != nil {
		return nil, err
	}
	defer s.busy.RUnlock()
	identity["the command"] = digest(fmt.Sprintf("%q %v", s.Command.Words, s.Command.Success))
	s.identity = identity
	if m.Spool, err = newSpool(s.WorkDir, s.checkpoints, digest(identity), places); err != nil {
		return nil, farm.InputError{Err: err}
	}
	s.spool = &m.Spool
	var data bytes.Buffer
	err = gob.NewEncoder(&data).Encode(m) // JSON would change names that are not UTF-8
	return [][]byte{data.Bytes()}, err
}

func (s *session) open(data [][]byte, place farm.Place) (farm.Job, error) {
	if err := s.enter(); err != nil {
		return nil, err
	}
	defer s.busy.RUnlock()
	var m manifest
	if err := gob.NewDecoder(bytes.NewReader(data[0])).Decode(&m); err != nil {
		return nil, err
	}
	if s.WorkDir != "" {
		if err := m.Spool.reachable(); err != nil {
			return nil, err
		}
	}
	s.job = newJob(s, m, place)
	return s.job, nil
}

func (s *session) progress(float64) error {
	if s.Progress != nil {
		s.Progress(s.job.round, len(s.job.queries))
	}
	return nil
}
