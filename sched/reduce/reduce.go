// Package reduce runs generalised reductions, after FREERIDE-G, on the runtime of package farm.
// Each pass streams the chunks of some files, folds each into a reduction object and merges the
// objects. The files may be local, or lie on HTTP servers.
//
// The outcome is the same to the bit however the chunks are dealt.
package reduce

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// Pass describes the next pass over the data. Its reduction object is a list of Sums+Others numbers.
type Pass struct {
	// Done says that there is no next pass.
	Done bool
	// Sums counts the first numbers, which are added up over the chunks. No order of adding
	// changes a bit of them. A sum with a term that is not finite is NaN.
	Sums int
	// Others counts the numbers after those, which Reduction.Merge combines.
	Others int
}

// Fold folds a chunk into an object that is all zeros. It may change data, whose start is aligned
// to 8 bytes, but must keep neither slice.
type Fold func(object []float64, chunk Chunk, data []byte) error

// Reduction is what an application declares. Each rank has a copy, and all see the same objects.
type Reduction interface {
	// Pass depends only on the objects that Next has taken.
	Pass() Pass
	// Folder is called once for each thread in a pass, so the Fold may own scratch space.
	Folder() Fold
	// Merge combines the Others of two objects, if there are any. Neither order nor grouping may
	// matter to it, as with a minimum. It runs beside the folds and itself.
	Merge(into, from []float64)
	// Next ends a pass with the object of all the chunks, which it may keep.
	Next(object []float64) error
}

// App makes a Reduction.
type App struct {
	Source Source
	// Load runs on rank 0. It says which parts of the files are data, and what else every rank needs.
	Load func(store *Store) (index []Extent, setup []byte, err error)
	// Open runs on every rank. The store is usable until Run returns.
	Open func(store *Store, setup []byte, place farm.Place) (Reduction, error)
	// Progress, if set, is called on rank 0 after each pass.
	Progress func(seconds float64) error
	// Identity, if set, is called after Load. It names all that decides the results besides the files
	// and the index, so that another job's checkpoint is refused. The default is a hash of the set-up.
	Identity func() map[string]string
}

// Run runs a reduction to its end. Every rank calls it, and rank 0 gets the record, as with [farm.Run].
// The result is in each rank's Reduction.
func Run(ctx context.Context, c comm.Comm, config farm.Config, app App) (*farm.Record, error) {
	// Reads outlast an interruption, which the runtime must see first.
	reading, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	r := &rank{App: app, ctx: reading, config: config, identity: map[string]string{}, warned: map[string]bool{}}
	return farm.Run(ctx, c, config, farm.App{
		Load: r.load, Open: r.open, Progress: r.progress,
		Identity: func() map[string]string { return r.identity },
	})
}

// rank is one rank's part in a run.
type rank struct {
	App
	ctx      context.Context
	config   farm.Config
	store    *Store
	job      *job
	identity map[string]string
	warned   map[string]bool
}

func (r *rank) load([]farm.Place) (_ [][]byte, err error) {
	if r.store, err = newStore(r.ctx, r.Source); err != nil {
		return nil, err
	}
	if err := r.store.describeFiles(); err != nil {
		return nil, err
	}
	index, setup, err := r.Load(r.store)
	if err != nil {
		return nil, err
	}
	r.warn(r.store.warnings())
	r.identity["the data"] = r.store.Fingerprint()
	r.identity["the chunks"] = fingerprint(index)
	if err := r.store.identify(r.identity, r.config.Checkpoints.Path); err != nil {
		return nil, farm.InputError{Err: err}
	}
	if r.Identity == nil {
		r.identity["the set-up"] = digest(setup)
	} else {
		maps.Copy(r.identity, r.Identity())
	}
	encoded, err := json.Marshal(r.store.manifest(index))
	return [][]byte{encoded, setup}, err
}

func (r *rank) open(data [][]byte, place farm.Place) (farm.Job, error) {
	var m manifest
	if err := json.Unmarshal(data[0], &m); err != nil {
		return nil, err
	}
	chunks, err := newIndex(m.Index, m.Files)
	if err != nil {
		return nil, err
	}
	if r.store == nil {
		if r.store, err = newStore(r.ctx, r.Source); err != nil {
			return nil, err
		}
		if len(r.Source.Files) != len(m.Files) {
			err := fmt.Errorf("it finds %d files of data, but rank 0 finds %d", len(r.Source.Files), len(m.Files))
			return nil, farm.InputError{Err: err}
		}
		r.store.adopt(m)
	}
	reduction, err := r.Open(r.store, data[1], place)
	if err != nil {
		return nil, err
	}
	r.job = newJob(reduction, r.store, chunks, place.Threads)
	return r.job, nil
}

func (r *rank) progress(seconds float64) error {
	if r.warn(r.job.warnings); r.Progress == nil {
		return nil
	}
	return r.Progress(seconds)
}

// warn passes each warning on once, however many ranks or passes report it.
func (r *rank) warn(warnings []string) {
	for _, text := range warnings {
		if !r.warned[text] {
			r.warned[text] = true
			r.config.Warn(farm.WarnInput, text)
		}
	}
}
