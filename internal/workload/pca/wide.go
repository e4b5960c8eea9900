package pca

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gridboost/gridboost/internal/workload/rows"
)

// maxWideCells is 1 GiB of numbers.
const maxWideCells = 1 << 27

// isWide picks the matrices that are smaller than their covariance, if that is large. Rank 0 holds
// such a matrix, and solves the smaller problem of the rows' products.
func isWide(m *rows.Matrix) bool {
	const fewestColumns = 1024
	return m.Columns > max(m.Rows, fewestColumns) && m.Rows <= maxSide && m.Rows*m.Columns <= maxWideCells
}

// solveWide centres x in place.
func (r *Result) solveWide(x *mat.Dense, components int) error {
	r.Mean = slices.Clone(x.RawRowView(0))
	shift := make([]float64, r.Columns)
	for i := range r.Rows {
		floats.Sub(x.RawRowView(i), r.Mean)
		floats.AddScaled(shift, 1/float64(r.Rows), x.RawRowView(i))
	}
	floats.Add(r.Mean, shift)
	for i := range r.Rows {
		floats.Sub(x.RawRowView(i), shift)
	}
	var products mat.SymDense
	products.SymOuterK(1/float64(r.Rows-1), x)
	if err := r.solve(&products, components); err != nil {
		return err
	}
	for k, weights := range r.Components {
		component := make([]float64, r.Columns)
		for i, weight := range weights {
			floats.AddScaled(component, weight, x.RawRowView(i))
		}
		// Beyond the matrix's rank nothing is left, and any direction that is new will do.
		for seed := uint64(k); !orthonormalise(component, r.Components[:k]); seed += math.MaxUint32 {
			component = randomVector(r.Columns, seed)
		}
		r.Components[k] = component
	}
	return nil
}
