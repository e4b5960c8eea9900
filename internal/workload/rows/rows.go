// Package rows runs reductions over the rows of a matrix that lies on disk or on data hosts.
package rows

import (
	"bytes"
	"context"
	"encoding/gob"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/reduce"
)

// Fold folds a chunk's rows into an object that is all zeros. It keeps neither.
// Nobody has checked that the numbers are finite: see Block.Check.
type Fold func(object []float64, block *Block) error

// Reduction is a reduce.Reduction whose folds take rows.
type Reduction interface {
	Pass() reduce.Pass
	Folder() Fold
	Merge(into, from []float64)
	Next(object []float64) error
}

// App makes a Reduction.
type App struct {
	Source Source
	// Load runs on rank 0. It returns the rows in a chunk, which must follow from the matrix's shape
	// and the settings alone, and what else every rank needs.
	Load func(m *Matrix) (chunkRows int, setup []byte, err error)
	// Open runs on every rank. The matrix can be read until Run returns.
	Open func(m *Matrix, setup []byte, place farm.Place) (Reduction, error)
	// Progress and Identity are those of reduce.App.
	Progress func(seconds float64) error
	Identity func() map[string]string
}

// broadcast is what rank 0 sends to every rank before the first pass.
type broadcast struct {
	Layout layout
	Setup  []byte
}

// Run runs a reduction to its end. Every rank calls it, as with farm.Run.
func Run(ctx context.Context, c comm.Comm, config farm.Config, app App) (*farm.Record, error) {
	return reduce.Run(ctx, c, config, reduce.App{
		Source: app.Source.resolve(),
		Load: func(store *reduce.Store) ([]reduce.Extent, []byte, error) {
			l, err := readLayout(store)
			if err != nil {
				return nil, nil, err
			}
			if l.warning != "" {
				config.Warn(farm.WarnInput, l.warning)
			}
			chunkRows, setup, err := app.Load(newMatrix(store, l))
			if err != nil {
				return nil, nil, err
			}
			index, err := l.index(store, max(1, chunkRows))
			if err != nil {
				return nil, nil, err
			}
			var sent bytes.Buffer
			err = gob.NewEncoder(&sent).Encode(broadcast{l, setup})
			return index, sent.Bytes(), err
		},
		Open: func(store *reduce.Store, sent []byte, place farm.Place) (reduce.Reduction, error) {
			var p broadcast
			if err := gob.NewDecoder(bytes.NewReader(sent)).Decode(&p); err != nil {
				return nil, err
			}
			m := newMatrix(store, p.Layout)
			r, err := app.Open(m, p.Setup, place)
			return chunkAdapter{r, m}, err
		},
		Progress: app.Progress,
		Identity: app.Identity,
	})
}

// chunkAdapter makes a reduce.Reduction of a Reduction, by decoding each chunk into rows.
type chunkAdapter struct {
	Reduction
	matrix *Matrix
}

func (o chunkAdapter) Folder() reduce.Fold {
	fold, block := o.Reduction.Folder(), &Block{}
	return func(object []float64, chunk reduce.Chunk, data []byte) error {
		if err := o.matrix.decode(block, o.matrix.layout.Parts[chunk.Extent], chunk.Offset, data); err != nil {
			return err
		}
		block.Chunk = chunk.Number
		return fold(object, block)
	}
}
