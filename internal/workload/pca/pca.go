// Package pca finds the principal components of a matrix, in one pass over its rows.
package pca

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/workload/rows"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/reduce"
)

const (
	// maxSide limits the matrix of the eigenproblem.
	maxSide = 4096
	// defaultComponents is for a matrix that has as many.
	defaultComponents = 10
)

// Result holds the leading components, the largest first.
type Result struct {
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
	// Variances have the divisor Rows-1. Shares are their parts of TotalVariance.
	Variances     []float64 `json:"variances"`
	Shares        []float64 `json:"shares"`
	TotalVariance float64   `json:"total_variance"`
	Mean          []float64 `json:"mean"`
	// Components have length 1, and the entry of each that is furthest from 0 is positive.
	Components [][]float64 `json:"components"`

	DataHash string       `json:"-"`
	Record   *farm.Record `json:"-"`
}

// Run is called on every rank, and returns a result on rank 0. Zero components means a few.
func Run(ctx context.Context, c comm.Comm, config farm.Config, source rows.Source, components int) (*Result, error) {
	s := &scatter{}
	var wide []float64
	identity := map[string]string{"the workload": "pca"}
	record, err := rows.Run(ctx, c, config, rows.App{
		Source:   source,
		Identity: func() map[string]string { return identity },
		Load: func(m *rows.Matrix) (_ int, setup []byte, err error) {
			if err := checkShape(m, components); err != nil {
				return 0, nil, farm.InputError{Err: err}
			}
			if isWide(m) {
				wide, err = m.ReadAll()
				return m.Rows, nil, err
			}
			origin, err := typicalRow(m)
			if err == nil {
				setup, err = binary.Append(nil, binary.LittleEndian, origin)
			}
			identity["the origin"] = fmt.Sprintf("%x", sha256.Sum256(setup))
			return chunkRows(m), setup, err
		},
		Open: func(m *rows.Matrix, setup []byte, _ farm.Place) (rows.Reduction, error) {
			s.matrix, s.origin = m, make([]float64, len(setup)/8)
			_, err := binary.Decode(setup, binary.LittleEndian, s.origin)
			return s, err
		},
	})
	if err != nil || c.Rank() != 0 {
		return nil, err
	}
	m := s.matrix
	components = cmp.Or(components, min(defaultComponents, m.Rows, m.Columns))
	r := &Result{Rows: m.Rows, Columns: m.Columns, DataHash: m.Hash, Record: record}
	if wide != nil {
		err = r.solveWide(mat.NewDense(m.Rows, m.Columns, wide), components)
	} else {
		var covariance *mat.SymDense
		r.Mean, covariance = s.moments()
		err = r.solve(covariance, components)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Name, err)
	}
	r.fixSigns()
	return r, nil
}

func checkShape(m *rows.Matrix, components int) error {
	switch most := min(m.Rows, m.Columns); {
	case m.Rows < 2:
		return fmt.Errorf("%s has 1 row, but a variance needs at least 2", m.Name)
	case components < 0 || components > most:
		return fmt.Errorf("--components %d is out of range: %s has %d rows and %d columns, so give 1 to %d",
			components, m.Name, m.Rows, m.Columns, most)
	case m.Columns > maxSide && !isWide(m):
		return fmt.Errorf("%s has %d rows and %d columns: the limit is %d columns, or else %d rows and %d numbers",
			m.Name, m.Rows, m.Columns, maxSide, maxSide, maxWideCells)
	}
	return nil
}

// chunkRows aims at 4,096 chunks. But each chunk costs a pass over the Gram matrix,
// about as much as 64 rows do, and must be small enough to hold several.
func chunkRows(m *rows.Matrix) int {
	const chunks, fewestRows, fewestCells, mostCells = 4096, 512, 1 << 15, 1 << 21
	wanted := max(m.Rows/chunks, fewestRows, fewestCells/m.Columns)
	return min(wanted, mostCells/m.Columns) / batchRows * batchRows
}

// typicalRow is the median of a few rows. Products are summed around it instead of the mean, which
// would take another pass. It is near enough that a large offset cancels before anything is squared.
func typicalRow(m *rows.Matrix) ([]float64, error) {
	const most = 15
	size := min(most, m.Rows)
	sample := make([]float64, 0, size*m.Columns)
	for i := range size {
		row, err := m.Row((2*i + 1) * m.Rows / (2 * size))
		if err != nil {
			return nil, err
		}
		sample = append(sample, row...)
	}
	return rows.Medians(sample, m.Columns), nil
}

// scatter is the reduction, whose object is a Gram matrix. Without an origin it has nothing to do.
// Checkpoints hold the object, so its layout must stay.
type scatter struct {
	matrix       *rows.Matrix
	origin, sums []float64
}

func (s *scatter) Pass() reduce.Pass {
	return reduce.Pass{Done: s.sums != nil || len(s.origin) == 0, Sums: gramSize(len(s.origin))}
}

func (s *scatter) Folder() rows.Fold {
	g := newGram(s.origin, accelerated())
	return func(sums []float64, b *rows.Block) error {
		g.add(sums, b)
		for j := range s.origin {
			if !(sums[gramAt(j, j)] <= math.MaxFloat64) {
				return b.Check() // An overflow passes this check, and shows in the total variance.
			}
		}
		return nil
	}
}

func (*scatter) Merge(_, _ []float64) {}

func (s *scatter) Next(sums []float64) error {
	s.sums = sums
	return nil
}

func (s *scatter) moments() (mean []float64, covariance *mat.SymDense) {
	n, columns := float64(s.matrix.Rows), len(s.origin)
	mean, covariance = make([]float64, columns), mat.NewSymDense(columns, nil)
	for i := range columns {
		shift := s.sums[gramAt(columns, i)] / n
		mean[i] = s.origin[i] + shift
		for j := range i + 1 {
			covariance.SetSym(i, j, math.FMA(-shift, s.sums[gramAt(columns, j)], s.sums[gramAt(i, j)])/(n-1))
		}
	}
	return mean, covariance
}

func (r *Result) solve(covariance *mat.SymDense, components int) (err error) {
	if r.TotalVariance = covariance.Trace(); !(r.TotalVariance <= math.MaxFloat64) {
		return farm.InputError{Err: errors.New("its numbers are so large that their squares overflow; scale them down")}
	}
	r.Variances, r.Components, err = leading(covariance, components)
	r.Shares = make([]float64, len(r.Variances))
	for i, variance := range r.Variances {
		if r.Variances[i] = max(0, variance); variance > 0 {
			r.Shares[i] = min(1, variance/r.TotalVariance)
		}
	}
	return err
}

func (r *Result) fixSigns() {
	for _, component := range r.Components {
		furthest := slices.MaxFunc(component, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
		for i, v := range component {
			component[i] = v*math.Copysign(1, furthest) + 0 // Adding 0 turns -0 into 0.
		}
	}
}
