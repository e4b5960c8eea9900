package simplex

import (
	"math"
	"runtime"

	"gonum.org/v1/gonum/floats"
)

func (s *Solver) row(i int) []float64 { return s.tableau.RawRowView(i) }

// addScaled uses gonum's assembly where there is some. Elsewhere gonum's loop may be fused.
func addScaled(to []float64, factor float64, from []float64) {
	if runtime.GOARCH == "amd64" {
		floats.AddScaled(to, factor, from)
		return
	}
	for k, value := range from {
		to[k] += float64(factor * value)
	}
}

// build makes the tableau anew from the coefficients, for as much of the basis as is independent.
func (s *Solver) build() {
	n := len(s.columns)
	s.tableau.Zero()
	for j, column := range s.columns {
		s.nonbasic[j] = j
		for _, e := range column {
			s.row(e.Row)[j] = e.Value
		}
	}
	for i := range s.basic {
		s.basic[i] = n + i
	}
	// The last columns go first: in a master problem they are the sparse ones.
	for j := n - 1; j >= 0; j-- {
		if s.position[j] != Basic {
			continue
		}
		best, size := -1, pivotTolerance
		for i, v := range s.basic {
			if a := math.Abs(s.row(i)[j]); s.position[v] != Basic && a > size {
				best, size = i, a
			}
		}
		if best < 0 {
			s.position[j] = AtLower
		} else {
			s.exchange(best, j)
		}
	}
	for _, v := range s.basic {
		s.position[v] = Basic
	}
	s.pivots, s.stale, s.priced = 0, false, false
}

// exchange swaps the basic variable of row r for the nonbasic one of column q.
func (s *Solver) exchange(r, q int) {
	pivotRow := s.row(r)
	inverse := 1 / pivotRow[q]
	floats.Scale(-inverse, pivotRow)
	pivotRow[q] = inverse
	substitute := func(row []float64) {
		const roundingError = 1e-14 // dropping it keeps the tableau sparse
		factor := row[q]
		if row[q] = 0; math.Abs(factor) > roundingError {
			addScaled(row, factor, pivotRow)
		}
	}
	for i := range s.rows {
		if i != r {
			substitute(s.row(i))
		}
	}
	cost := s.reduced[q]
	s.reduced[q] = 0
	addScaled(s.reduced, cost, pivotRow)
	s.basic[r], s.nonbasic[q] = s.nonbasic[q], s.basic[r]
	s.pivots++
}

// pivot moves the variable of column q until that of row r is at a bound, and exchanges them.
func (s *Solver) pivot(r, q int, bound Position) {
	leaving, entering := s.basic[r], s.nonbasic[q]
	s.move(q, (s.valueAt(leaving, bound)-s.value[leaving])/s.row(r)[q])
	s.setNonbasic(leaving, bound)
	s.position[entering] = Basic
	s.exchange(r, q)
}

// move changes a nonbasic variable, and the basic ones with it.
func (s *Solver) move(q int, step float64) {
	s.value[s.nonbasic[q]] += step
	for i, v := range s.basic {
		s.value[v] += float64(step * s.row(i)[q])
	}
}

func (s *Solver) valueAt(v int, position Position) float64 {
	switch position {
	case AtLower:
		return s.lower[v]
	case AtUpper:
		return s.upper[v]
	}
	return 0
}

func (s *Solver) setNonbasic(v int, position Position) {
	s.position[v], s.value[v] = position, s.valueAt(v, position)
}

// canMove reports whether a nonbasic variable has room in the direction of a sign.
func (s *Solver) canMove(v int, sign float64) bool {
	if sign > 0 {
		return s.value[v] < s.upper[v]
	}
	return s.value[v] > s.lower[v]
}

// price recomputes the reduced costs, unless they are up to date.
func (s *Solver) price() {
	if s.priced {
		return
	}
	for k, v := range s.nonbasic {
		s.reduced[k] = s.cost[v]
	}
	for i, v := range s.basic {
		if s.cost[v] != 0 {
			addScaled(s.reduced, s.cost[v], s.row(i))
		}
	}
	s.priced = true
}

func (s *Solver) computeBasic() {
	s.moved = s.moved[:0]
	for k, v := range s.nonbasic {
		if s.value[v] != 0 {
			s.moved = append(s.moved, k)
		}
	}
	for i, v := range s.basic {
		row, sum := s.row(i), 0.0
		for _, k := range s.moved {
			sum += float64(row[k] * s.value[s.nonbasic[k]])
		}
		s.value[v] = sum
	}
}

// accurate checks an answer against the coefficients, from which the tableau drifts with each pivot.
func (s *Solver) accurate(status Status) bool {
	switch status {
	case Optimal:
		return s.fitsRows(s.value) && s.fitsColumns(1)
	case Infeasible:
		return s.fitsRows(s.value) && s.fitsColumns(0)
	}
	return s.fitsRows(s.value) && s.fitsRows(s.certificate)
}

// fitsRows reports whether the rows' values follow from the columns'.
func (s *Solver) fitsRows(values []float64) bool {
	clear(s.sums)
	clear(s.sizes)
	for j, column := range s.columns {
		if values[j] == 0 {
			continue
		}
		for _, e := range column {
			term := float64(e.Value * values[j])
			s.sums[e.Row] += term
			s.sizes[e.Row] += math.Abs(term)
		}
	}
	for i, value := range values[len(s.columns):] {
		if !(math.Abs(s.sums[i]-value) <= drift*(1+s.sizes[i])) {
			return false
		}
	}
	return true
}

// fitsColumns reports whether the multipliers combine the coefficients into the weighted costs.
func (s *Solver) fitsColumns(weight float64) bool {
	ofRows := s.certificate[len(s.columns):]
	for j, column := range s.columns {
		sum, size := s.certificate[j]-float64(weight*s.cost[j]), 0.0
		for _, e := range column {
			term := float64(e.Value * ofRows[e.Row])
			sum, size = sum+term, size+math.Abs(term)
		}
		if !(math.Abs(sum) <= float64(drift*size)+max(s.dualTolerance, drift)) {
			return false
		}
	}
	return true
}
