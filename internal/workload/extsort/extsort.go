// Package extsort sorts files of fixed-size records that need not fit in memory.
//
// The first pass sorts runs, and later passes merge them. Each pass writes one file, in which a
// record's place does not depend on who writes it. So workers write in parallel, and a task that is
// done twice writes the same bytes to the same place.
//
// No two tasks of a round write into one block of that file, because an NFS client may write back a whole page
// with its stale copy of another host's bytes. The first pass starts each run at a block. A merge, whose
// output must have no gaps, moves the edges of each task's bytes back to the start of their blocks.
package extsort

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/workload/workdir"
	"github.com/gridboost/gridboost/sched/farm"
)

// MaxRecordSize is in bytes.
const MaxRecordSize = 64 << 10

// Options says what to sort. Only those of rank 0 are used.
type Options struct {
	Files      []string
	RecordSize int
	Format     Format
	// RunSize is the most bytes in a run of the first pass; zero lets the sort choose.
	RunSize int64
	// WorkDir is where the work folder is made.
	WorkDir string
	// Progress, if set, is called on rank 0 after each round.
	Progress func(pass int, done, records int64)
}

// Result is a finished sort. Close it once the File has been moved or copied.
type Result struct {
	Record *farm.Record
	// File holds the sorted records, in the work folder.
	File    string
	Records int64
	// Checksum does not depend on the records' order.
	Checksum uint64
	// Runs counts the chunks of the first pass, and Presorted those that were in order already.
	Runs, Presorted, Passes int

	folder     workdir.Dir
	checkpoint string
}

// Close removes the work folder, and the checkpoint, which is of no use without it.
func (r *Result) Close() error { return r.folder.RemoveWithCheckpoint(r.checkpoint) }

// Abandon is Close for a File that could not be delivered. With a checkpoint, everything stays for another try.
func (r *Result) Abandon(cause error) error {
	if r.checkpoint != "" {
		return withKeptFolder(cause, r.folder)
	}
	return errors.Join(cause, r.folder.Remove())
}

func withKeptFolder(cause error, folder workdir.Dir) error {
	return fmt.Errorf("%w (the checkpoint needs the folder %s)", cause, folder)
}

// Sort is called on every rank, and returns the result on rank 0.
func Sort(ctx context.Context, c comm.Comm, config farm.Config, o Options) (*Result, error) {
	var (
		s        setup
		fresh    workdir.Dir
		inputErr error
		identity map[string]string
		writes   fence
		opened   atomic.Pointer[job] // This is atomic because Open may outlast an interruption.
	)
	if c.Rank() == 0 {
		if s.Input, inputErr = describeInput(o.Files, o.RecordSize, o.Format); inputErr == nil {
			fresh, inputErr = workdir.Make(o.WorkDir, "sort")
		}
	}
	record, err := farm.Run(ctx, c, config, farm.App{
		Load: func(places []farm.Place) ([][]byte, error) {
			if inputErr != nil {
				return nil, farm.InputError{Err: inputErr}
			}
			var err error
			if identity, err = s.Input.identity(config.Checkpoints.Path != ""); err != nil {
				return nil, farm.InputError{Err: err}
			}
			s.Folder, s.Durable = fresh, config.Checkpoints.Path != ""
			// An older checkpoint, or a worker that wakes late, would read the files of earlier passes.
			s.KeepPasses = s.Durable || config.Elastic()
			s.chooseSizes(places, o.RunSize, config.Warn)
			data, err := json.Marshal(s)
			return [][]byte{data}, err
		},
		Open: func(data [][]byte, place farm.Place) (farm.Job, error) {
			j, err := open(data[0], place, &writes)
			opened.Store(j)
			return j, err
		},
		Identity: func() map[string]string { return identity },
		Progress: func(float64) error {
			if j := opened.Load(); o.Progress != nil {
				o.Progress(j.latestPass, j.latestDone, j.Input.Records)
			}
			return nil
		},
	})
	if writes.close(); c.Rank() != 0 {
		return nil, err
	}
	if err == nil {
		err = s.Input.unchanged() // The result may be about to replace one of the files.
	}
	j, used := opened.Load(), workdir.Dir("")
	if j != nil && j.used.Load() != nil {
		used = *j.used.Load()
	}
	if used != fresh {
		_ = fresh.Remove() // The sort's outcome matters more than an unused folder.
	}
	switch {
	case err == nil:
		return &Result{
			Record: record, File: j.passFile(j.latestPass), Records: j.Input.Records, Checksum: j.checksum,
			Runs: j.chunks, Presorted: j.presorted, Passes: j.latestPass,
			folder: used, checkpoint: config.Checkpoints.Path,
		}, nil
	case used != "" && (config.Checkpoints.Path != "" || errors.As(err, new(*farm.SavedError))):
		return nil, withKeptFolder(err, used)
	}
	return nil, errors.Join(err, used.Remove())
}
