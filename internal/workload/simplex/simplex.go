// Package simplex solves linear programs with bounded variables on a dense tableau. It gives what
// decomposition needs: multipliers, proofs of infeasibility, rays and warm starts.
//
// Products are rounded by float64() before they are added, so that no processor fuses the two.
package simplex

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Entry is a coefficient in a column.
type Entry struct {
	Row   int
	Value float64
}

// Problem is to minimise Cost·x. Its variables are the columns x and then the rows Ax, and each has
// two bounds, which may be infinite. There is at least one column.
type Problem struct {
	Columns      [][]Entry
	Cost         []float64
	Lower, Upper []float64
}

// Status is what Solve has found.
type Status int

// The statuses. An Unbounded problem is feasible.
const (
	Optimal Status = iota
	Infeasible
	Unbounded
	stalled
)

// Position is a variable's part in a basis.
type Position uint8

// The positions. A free variable that is not basic rests at zero. Checkpoints hold their numbers.
const (
	Basic   Position = 0
	AtLower Position = 1
	AtUpper Position = 2
	AtZero  Position = 3
)

// ErrNumerical says that rounding errors kept the method from an answer.
var ErrNumerical = errors.New("the simplex method makes no progress: the coefficients may differ too much in size")

// The tolerances apply to the scaled problem.
const (
	strictTolerance = 1e-9
	looseTolerance  = 1e-6
	pivotTolerance  = 1e-9
	drift           = 1e-11 // Rounding errors may add up to this much.
)

// Solver holds a problem and a basis, from which each Solve starts. All its numbers are scaled.
//
// Unless stale is set, the tableau matches the coefficients and the basis. If priced is set, the reduced
// costs match the costs. While a method runs, each nonbasic variable has the value that its position names.
type Solver struct {
	rows    int
	columns [][]Entry
	// These are indexed by variable. A variable's true value is its value times its unit.
	unit, cost, lower, upper, value []float64
	position                        []Position
	// certificate holds the multipliers, or the ray.
	certificate []float64

	// tableau gives each basic variable as a combination of the nonbasic ones.
	tableau         *mat.Dense
	basic, nonbasic []int
	reduced         []float64 // Each nonbasic variable has a reduced cost.
	pivots          int       // This counts the pivots since the tableau was built.
	stale, priced   bool

	primalTolerance, dualTolerance float64
	sums, sizes                    []float64 // These are scratch space, by row.
	moved                          []int     // This is scratch space.
}

// New copies a problem.
func New(p Problem) *Solver {
	n, all := len(p.Columns), len(p.Lower)
	m := all - n
	s := &Solver{
		rows: m, columns: make([][]Entry, n), unit: units(p),
		cost: make([]float64, all), lower: make([]float64, all), upper: make([]float64, all),
		value: make([]float64, all), position: make([]Position, all), certificate: make([]float64, all),
		tableau: mat.NewDense(max(m, 1), n, nil), basic: make([]int, m), nonbasic: make([]int, n),
		reduced: make([]float64, n), sums: make([]float64, m), sizes: make([]float64, m),
	}
	for j, column := range p.Columns {
		s.columns[j] = slices.Clone(column)
		for k, e := range column {
			s.SetCoefficient(j, k, e.Value)
		}
		s.SetCost(j, p.Cost[j])
	}
	for v := range all {
		s.SetBounds(v, p.Lower[v], p.Upper[v])
	}
	s.Reset()
	return s
}

// SetBounds changes the bounds of a column or row.
func (s *Solver) SetBounds(variable int, lower, upper float64) {
	s.lower[variable], s.upper[variable] = lower/s.unit[variable], upper/s.unit[variable]
}

// SetCost changes the cost of a column.
func (s *Solver) SetCost(column int, cost float64) {
	if cost *= s.unit[column]; cost != s.cost[column] {
		s.cost[column], s.priced = cost, false
	}
}

// SetCoefficient changes the entry with this index in a column.
func (s *Solver) SetCoefficient(column, index int, value float64) {
	e := &s.columns[column][index]
	if value *= s.unit[column] / s.unit[len(s.columns)+e.Row]; value != e.Value {
		e.Value, s.stale = value, true
	}
}

// Reset makes the rows basic, so that the next Solve does not depend on earlier ones.
func (s *Solver) Reset() {
	clear(s.position)
	for j := range s.columns {
		s.position[j] = AtLower
	}
	s.stale = true
}

// Basis returns the position of each variable.
func (s *Solver) Basis() []Position { return slices.Clone(s.position) }

// SetBasis suggests a start. One that is no basis is repaired.
func (s *Solver) SetBasis(positions []Position) {
	copy(s.position, positions)
	s.stale = true
}

// Solve finds a feasible basis by the dual method, and then an optimal one by the primal method.
func (s *Solver) Solve() (Status, error) {
	for v, lower := range s.lower {
		if lower > s.upper[v] {
			clear(s.certificate)
			return Infeasible, nil
		}
	}
	for tolerance := strictTolerance; tolerance < 2*looseTolerance; tolerance *= 10 {
		const attempts = 4
		for range attempts {
			if s.stale {
				s.build()
			}
			status := s.iterate(tolerance)
			if status == stalled {
				break
			}
			if s.pivots == 0 || s.accurate(status) {
				return status, nil
			}
			s.stale = true
		}
		s.Reset()
	}
	return stalled, ErrNumerical
}

func (s *Solver) iterate(tolerance float64) Status {
	largestCost := 0.0
	for _, cost := range s.cost[:len(s.columns)] {
		if cost = math.Abs(cost); cost > largestCost {
			largestCost = cost
		}
	}
	largestCost = cmp.Or(largestCost, 1)
	s.primalTolerance, s.dualTolerance = tolerance, tolerance*(min(largestCost, 1)+float64(1e-5*largestCost))
	s.price()
	s.placeNonbasic()
	s.computeBasic()
	if status := s.dual(); status != Optimal {
		return status
	}
	s.price()
	return s.primal()
}

// Value returns a variable's value in an optimal solution.
func (s *Solver) Value(variable int) float64 { return s.value[variable] * s.unit[variable] }

// Objective returns the cost of an optimal solution.
func (s *Solver) Objective() (sum float64) {
	for j := range s.columns {
		sum += float64(s.cost[j] * s.value[j])
	}
	return sum
}

// Multiplier returns the weight of a variable's lower bound if positive, or of its upper bound if
// negative. The weighted bounds add up to the Objective if the problem is Optimal, and to more than
// zero if it is Infeasible, unless a variable's own bounds cross. With any other bounds the sum is
// still at most the optimum, or still proves infeasibility if positive.
func (s *Solver) Multiplier(variable int) float64 {
	return s.certificate[variable] / s.unit[variable]
}

// Ray returns a variable's part in a direction along which an Unbounded problem's cost falls.
func (s *Solver) Ray(variable int) float64 { return s.certificate[variable] * s.unit[variable] }
