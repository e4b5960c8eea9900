// Package kmeans is Lloyd's algorithm as a reduction over streamed rows. It keeps nothing for each row.
package kmeans

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/workload/kmeans/nearest"
	"github.com/gridboost/gridboost/internal/workload/rows"
	"github.com/gridboost/gridboost/sched/farm"
)

// maxValues bounds the clusters times the columns. A thread needs about 100 bytes for each.
const maxValues = 1 << 24

// Settings describe a clustering. ISA and Progress do not change its result.
type Settings struct {
	Source rows.Source
	// Clusters may be 0 if there is an Init.
	Clusters int
	// Init is a file of starting centres. Without it, Seed decides them.
	Init string
	Seed uint64
	// Iterations is the most times that the centres move.
	Iterations int
	// Tolerance ends the run once the centres' squared moves sum to at most it times the mean column variance.
	Tolerance float64
	ISA       string
	// Progress, if set, is called on rank 0 after each iteration.
	Progress func(iteration int, shift float64)
}

// Check reports what is wrong with the settings, whatever the data.
func (s Settings) Check() error {
	switch {
	case s.Clusters < 1 && (s.Clusters != 0 || s.Init == ""):
		return fmt.Errorf("--clusters %d: give at least 1, or starting centres with --init", s.Clusters)
	case s.Iterations < 0:
		return fmt.Errorf("--iterations %d: give 0 or more", s.Iterations)
	case !(s.Tolerance >= 0) || math.IsInf(s.Tolerance, 0):
		return fmt.Errorf("--tolerance %v: give a finite number, 0 or more", s.Tolerance)
	}
	_, err := nearest.ParseISA(s.ISA)
	return err
}

// Result is a clustering. Sizes and Inertia belong to the final Centers.
type Result struct {
	Centers    [][]float64 `json:"centers"`
	Sizes      []int64     `json:"sizes"`
	Inertia    float64     `json:"inertia"`
	Iterations int         `json:"iterations"`
	Converged  bool        `json:"converged"`
	Rows       int         `json:"rows"`

	DataHash string       `json:"-"`
	Record   *farm.Record `json:"-"`

	settings Settings
	origin   []float64
	isa      nearest.ISA
}

// Run clusters the rows. Every rank calls it, and rank 0 gets the result.
func Run(ctx context.Context, c comm.Comm, config farm.Config, s Settings) (*Result, error) {
	if err := s.Check(); err != nil {
		return nil, farm.InputError{Err: err}
	}
	isa, _ := nearest.ParseISA(s.ISA)
	var l *lloyd
	identity := map[string]string{
		"the workload": "kmeans", "--iterations": strconv.Itoa(s.Iterations), "--tolerance": fmt.Sprint(s.Tolerance),
	}
	record, err := rows.Run(ctx, c, config, rows.App{
		Source: s.Source,
		Load: func(m *rows.Matrix) (int, []byte, error) {
			first, err := newStart(ctx, m, s, isa)
			if err != nil {
				return 0, nil, err
			}
			setup, err := binary.Append(nil, binary.LittleEndian, first)
			identity["the start"] = fmt.Sprintf("%x", sha256.Sum256(setup))
			return chunkRows(m, len(first)/m.Columns-1), setup, err
		},
		Open: func(m *rows.Matrix, setup []byte, _ farm.Place) (rows.Reduction, error) {
			first := make([]float64, len(setup)/8)
			_, err := binary.Decode(setup, binary.LittleEndian, first)
			centres, origin := first[:len(first)-m.Columns], first[len(first)-m.Columns:]
			l = &lloyd{matrix: m, settings: s, isa: isa, origin: origin, centres: centres}
			l.begin()
			return l, err
		},
		Progress: func(float64) error {
			if s.Progress != nil && (l.step == moving || l.step == measuring) {
				s.Progress(l.iterations, l.shift)
			}
			return nil
		},
		Identity: func() map[string]string { return identity },
	})
	if err != nil || c.Rank() != 0 {
		return nil, err
	}
	return &Result{
		Centers: slices.Collect(slices.Chunk(l.centres, l.matrix.Columns)), Sizes: l.sizes, Inertia: l.inertia,
		Iterations: l.iterations, Converged: l.converged, Rows: l.matrix.Rows,
		DataHash: l.matrix.Hash, Record: record, settings: s, origin: l.origin, isa: isa,
	}, nil
}

// chunkRows aims at chunks that fit in the cache, are many enough to be shared out evenly,
// and have so many rows for each cluster that merging their sums costs little.
// Checkpoints of other chunks are refused, as the sums would differ.
func chunkRows(m *rows.Matrix, clusters int) int {
	const usualValues, mostValues, chunks, fewest, plenty = 1 << 17, 1 << 22, 512, 32, 64
	count := min(m.Rows/chunks, max(usualValues/m.Columns, plenty*clusters))
	count = min(max(count, fewest*clusters), mostValues/m.Columns)
	return (count/nearest.BlockRows + 1) * nearest.BlockRows
}

func badData(m *rows.Matrix, format string, arguments ...any) error {
	return farm.InputError{Err: fmt.Errorf("%s: %s", m.Name, fmt.Sprintf(format, arguments...))}
}

func tooLarge(m *rows.Matrix) error {
	return badData(m, "the squared distances are beyond float64; scale the numbers down")
}
