package lshaped

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridboost/gridboost/internal/input/smps"
	"github.com/gridboost/gridboost/internal/workload/simplex"
)

// task is one cluster at one first-stage point.
type task struct {
	Iteration, Cluster int
	X                  []float64
	// Ray makes X a direction, and asks how the recourse behaves far along it.
	Ray bool
}

// result is a cluster's evaluation of a point.
type result struct {
	// Status is Infeasible if any scenario is, and otherwise Unbounded if any is.
	Status simplex.Status
	// Value is the cluster's part of the expected recourse, or of its slope along a ray.
	Value float64
	// Cut is nowhere above that part if the status is Optimal. If it is Infeasible, Cut is above zero
	// at the point and at no feasible one.
	Cut affine
}

// affine is a function of the first stage.
type affine struct {
	Constant float64
	Slope    []float64
}

// at gives the value at a point, or the slope along a ray, and the sum of the terms' sizes.
func (f affine) at(x []float64, ray bool) (value, size float64) {
	if !ray {
		value, size = f.Constant, math.Abs(f.Constant)
	}
	for k, slope := range f.Slope {
		term := float64(slope * x[k])
		value, size = value+term, size+math.Abs(term)
	}
	return value, size
}

// cutSum adds up a cut, and knows which slopes have cancelled.
type cutSum struct {
	affine
	sizes []float64
}

func newCutSum(columns int) *cutSum {
	return &cutSum{affine{Slope: make([]float64, columns)}, make([]float64, columns)}
}

// cut drops the rounding errors, which the master would take for slopes and follow very far.
func (c *cutSum) cut() affine {
	for k, size := range c.sizes {
		if math.Abs(c.Slope[k]) < 1e-11*size {
			c.Slope[k] = 0
		}
	}
	return c.affine
}

// recourse is the second stage, as it stands in one scenario after another.
type recourse struct {
	*model
	task
	now      *smps.Problem
	outcomes []int
	solver   *simplex.Solver
	shift    []float64 // The first stage adds this much to each row.
}

// evaluate does a task. It starts from no earlier basis, so its result is the same on any worker.
func evaluate(m *model, t task) (result, error) {
	r := newRecourse(m, t)
	var answer result
	sum, deepest := newCutSum(len(t.X)), math.Inf(-1)
	outcomes := make([]int, len(m.Problem.Blocks))
	for number := m.firstScenario(t.Cluster); number < m.firstScenario(t.Cluster+1); number++ {
		probability := m.scenario(number, outcomes)
		r.setScenario(outcomes)
		status, err := r.solve()
		switch {
		case err != nil:
			return answer, fmt.Errorf("%w, in scenario %d", err, number+1)
		case status == simplex.Infeasible:
			if cut, depth := r.feasibilityCut(); depth > deepest {
				answer, deepest = result{Status: status, Cut: cut}, depth
			}
		case answer.Status != simplex.Optimal || probability == 0:
		case status == simplex.Unbounded:
			answer.Status = status
		default:
			answer.Value += float64(probability * r.solver.Objective())
			r.addCut(sum, probability)
		}
	}
	if answer.Status == simplex.Optimal {
		answer.Cut = sum.cut()
	}
	return answer, nil
}

func newRecourse(m *model, t task) *recourse {
	second := m.Stages[1]
	r := &recourse{
		model: m, task: t, now: clone(m.Problem), shift: make([]float64, len(second.Rows)),
		outcomes: slices.Repeat([]int{-1}, len(m.Problem.Blocks)),
	}
	variables := len(second.Columns) + len(second.Rows)
	p := simplex.Problem{Lower: make([]float64, variables), Upper: make([]float64, variables)}
	for _, j := range second.Columns {
		var entries []simplex.Entry
		for _, e := range m.Problem.Columns[j].Entries {
			entries = append(entries, simplex.Entry{Row: m.RowPlace[e.Row], Value: e.Value})
		}
		p.Columns, p.Cost = append(p.Columns, entries), append(p.Cost, m.Problem.Columns[j].Cost)
	}
	r.solver = simplex.New(p)
	return r
}

// setScenario switches to another scenario.
func (r *recourse) setScenario(outcomes []int) {
	for b, block := range r.Problem.Blocks {
		if old := r.outcomes[b]; old != outcomes[b] {
			if old >= 0 {
				for _, change := range block.Outcomes[old].Changes {
					r.set(change.Target, *r.Problem.At(change.Target))
				}
			}
			for _, change := range block.Outcomes[outcomes[b]].Changes {
				r.set(change.Target, change.Value)
			}
		}
	}
	copy(r.outcomes, outcomes)
}

func (r *recourse) set(t smps.Target, value float64) {
	*r.now.At(t) = value
	switch {
	case t.Kind == smps.Cost:
		r.solver.SetCost(r.ColumnPlace[t.Index], value)
	case t.Kind == smps.Coefficient && r.now.Columns[t.Index].Second:
		r.solver.SetCoefficient(r.ColumnPlace[t.Index], t.Entry, value)
	}
}

func (r *recourse) solve() (simplex.Status, error) {
	clear(r.shift)
	for k, j := range r.Stages[0].Columns {
		for _, e := range r.now.Columns[j].Entries {
			if r.now.Rows[e.Row].Second {
				r.shift[r.RowPlace[e.Row]] += float64(e.Value * r.X[k])
			}
		}
	}
	second := r.Stages[1]
	for k, j := range second.Columns {
		column := &r.now.Columns[j]
		if column.Lower > column.Upper {
			return 0, fmt.Errorf("%w: the lower bound of %q is above its upper bound", ErrInfeasible, column.Name)
		}
		r.solver.SetBounds(k, r.effectiveBound(column.Lower), r.effectiveBound(column.Upper))
	}
	for k, i := range second.Rows {
		lower, upper := r.now.Rows[i].Bounds()
		r.solver.SetBounds(len(second.Columns)+k, r.effectiveBound(lower)-r.shift[k],
			r.effectiveBound(upper)-r.shift[k])
	}
	return r.solver.Solve()
}

// effectiveBound returns a bound as the task uses it. In the recession problem of a ray, all finite bounds are zero.
func (r *recourse) effectiveBound(bound float64) float64 {
	if r.Ray && !math.IsInf(bound, 0) {
		return 0
	}
	return bound
}

// addCut weighs the true bounds by the solver's multipliers, which hold at any point.
func (r *recourse) addCut(sum *cutSum, weight float64) {
	second, constant := r.Stages[1], 0.0
	add := func(variable int, lower, upper float64) {
		if multiplier := r.solver.Multiplier(variable); multiplier > 0 {
			constant += float64(multiplier * lower)
		} else if multiplier < 0 {
			constant += float64(multiplier * upper)
		}
	}
	for k, j := range second.Columns {
		add(k, r.now.Columns[j].Lower, r.now.Columns[j].Upper)
	}
	for k, i := range second.Rows {
		lower, upper := r.now.Rows[i].Bounds()
		add(len(second.Columns)+k, lower, upper)
	}
	sum.Constant += float64(weight * constant)
	for k, j := range r.Stages[0].Columns {
		for _, e := range r.now.Columns[j].Entries {
			if r.now.Rows[e.Row].Second {
				term := float64(weight * e.Value * r.solver.Multiplier(len(second.Columns)+r.RowPlace[e.Row]))
				sum.Slope[k] -= term
				sum.sizes[k] += math.Abs(term)
			}
		}
	}
}

// feasibilityCut returns the cut of an infeasible scenario, and how far it lies from the point.
func (r *recourse) feasibilityCut() (cut affine, depth float64) {
	sum := newCutSum(len(r.X))
	r.addCut(sum, 1)
	cut = sum.cut()
	length := math.SmallestNonzeroFloat64
	for _, slope := range cut.Slope {
		length += math.Abs(slope)
	}
	excess, _ := cut.at(r.X, r.Ray)
	return cut, max(excess, 0) / length
}
