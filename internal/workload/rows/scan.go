package rows

import (
	"context"
	"errors"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched/farm"
)

// Use opens a matrix for this process alone, outside any job.
func Use(ctx context.Context, source Source, use func(m *Matrix) error) error {
	done := errors.New("no pass is wanted")
	_, err := Run(ctx, local.New(1)[0], farm.Config{}, App{Source: source, Load: func(m *Matrix) (int, []byte, error) {
		if err := use(m); err != nil {
			return 0, nil, err
		}
		return 0, nil, done
	}})
	if errors.Is(err, done) {
		return nil
	}
	return err
}

// Scan visits all the rows in order, in blocks of at most so many. Their Chunk is not set.
func (m *Matrix) Scan(blockRows int, visit func(*Block) error) error {
	cut := *m // cutting changes the parts, and others may be reading m
	extents, err := cut.layout.index(m.store, blockRows)
	if err != nil {
		return err
	}
	var b Block
	var buffer []byte
	for i, e := range extents {
		if len(buffer) < e.ChunkSize {
			buffer = make([]byte, (e.ChunkSize+63)&^63) // Go aligns a multiple of 64 bytes for any number
		}
		for at := int64(0); at < e.Size; at += int64(e.ChunkSize) {
			data := buffer[:min(int64(e.ChunkSize), e.Size-at)]
			if err := m.store.ReadAt(data, e.File, e.Offset+at); err != nil {
				return err
			}
			if err := cut.decode(&b, cut.layout.Parts[i], e.Offset+at, data); err != nil {
				return err
			}
			if err := visit(&b); err != nil {
				return err
			}
		}
	}
	return nil
}

// ReadAll returns the rows one after another, and checks that they are finite.
func (m *Matrix) ReadAll() ([]float64, error) {
	const blockCells = 1 << 17
	all := make([]float64, m.Rows*m.Columns)
	err := m.Scan(max(1, blockCells/m.Columns), func(b *Block) error {
		for i := range b.Rows {
			b.Row(all[(b.First+i)*m.Columns:][:m.Columns], i)
		}
		return b.Check()
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}
