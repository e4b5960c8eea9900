package lshaped

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridboost/gridboost/internal/workload/simplex"
)

// master is the first stage with an estimate of each cluster's recourse, which the cuts bound from below.
// Its linear program is made anew for each solution, so that a resumed run takes the same steps.
type master struct {
	Cuts []cut
	// Basis covers the first-stage columns, the estimates and the first-stage rows.
	Basis []simplex.Position
}

type cut struct {
	Function affine
	Cluster  int
	// Feasibility makes the cut require Function <= 0. Otherwise it requires Function <= the cluster's estimate.
	Feasibility bool
	Position    simplex.Position
	// Used is the last iteration in which the cut was new or binding.
	Used int
}

// proposal is a solution of the master, or a direction in which its cost falls for ever.
type proposal struct {
	X   []float64
	Ray bool
	// Estimates are -Inf where there is none. Bound is -Inf unless it is a lower bound on the optimum.
	Estimates []float64
	Bound     float64
}

// add reports whether the cut is new.
func (p *master) add(c cut) bool {
	known := slices.ContainsFunc(p.Cuts, func(old cut) bool {
		return old.Feasibility == c.Feasibility && (c.Feasibility || old.Cluster == c.Cluster) &&
			old.Function.Constant == c.Function.Constant && slices.Equal(old.Function.Slope, c.Function.Slope)
	})
	if !known {
		p.Cuts = append(p.Cuts, c)
	}
	return !known
}

// prune drops the cuts that have been slack the longest, until there is room. Recent ones stay.
func (p *master) prune(room, iteration int) {
	const recent = 3
	if len(p.Cuts) <= room {
		return
	}
	var used []int
	for _, c := range p.Cuts {
		used = append(used, c.Used)
	}
	slices.Sort(used)
	last := min(used[len(used)-room-1], iteration-recent)
	p.Cuts = slices.DeleteFunc(p.Cuts, func(c cut) bool { return c.Used <= last })
}

// program returns the linear program, and which clusters have a cut. The others' estimates are held at zero.
func (p *master) program(m *model) (lp simplex.Problem, estimated []bool) {
	first := m.Stages[0]
	n := len(first.Columns)
	lp.Columns, lp.Cost = make([][]simplex.Entry, n+m.Clusters), make([]float64, n+m.Clusters)
	bound := func(lower, upper float64) { lp.Lower, lp.Upper = append(lp.Lower, lower), append(lp.Upper, upper) }
	for k, j := range first.Columns {
		column := m.Problem.Columns[j]
		lp.Cost[k], lp.Columns[k] = column.Cost, make([]simplex.Entry, 0, len(column.Entries)+len(p.Cuts))
		bound(column.Lower, column.Upper)
		for _, e := range column.Entries {
			if !m.Problem.Rows[e.Row].Second {
				lp.Columns[k] = append(lp.Columns[k], simplex.Entry{Row: m.RowPlace[e.Row], Value: e.Value})
			}
		}
	}
	for range m.Clusters {
		bound(0, 0)
	}
	for _, i := range first.Rows {
		bound(m.Problem.Rows[i].Bounds())
	}
	estimated = make([]bool, m.Clusters)
	for i, c := range p.Cuts {
		row := len(first.Rows) + i
		bound(c.Function.Constant, math.Inf(1))
		for k, slope := range c.Function.Slope {
			if slope != 0 {
				lp.Columns[k] = append(lp.Columns[k], simplex.Entry{Row: row, Value: -slope})
			}
		}
		if k := n + c.Cluster; !c.Feasibility {
			lp.Columns[k] = append(lp.Columns[k], simplex.Entry{Row: row, Value: 1})
			lp.Cost[k], lp.Lower[k], lp.Upper[k], estimated[c.Cluster] = 1, math.Inf(-1), math.Inf(1), true
		}
	}
	return lp, estimated
}

// solve proposes the best point, or with anyPoint just a feasible one.
func (p *master) solve(m *model, iteration int, anyPoint bool) (proposal, error) {
	lp, estimated := p.program(m)
	if anyPoint {
		clear(lp.Cost)
	}
	solver := simplex.New(lp)
	if basis := p.Basis; basis != nil {
		for _, c := range p.Cuts {
			basis = append(basis, c.Position)
		}
		solver.SetBasis(basis)
	}
	status, err := solver.Solve()
	if err != nil {
		return proposal{}, err
	}
	if status == simplex.Infeasible {
		cause := "the rows and bounds of the first stage contradict each other"
		if slices.ContainsFunc(p.Cuts, func(c cut) bool { return c.Feasibility }) {
			cause = "no first-stage decision suits every scenario"
		}
		return proposal{}, fmt.Errorf("%w: %s", ErrInfeasible, cause)
	}
	basis := solver.Basis()
	p.Basis = basis[:len(basis)-len(p.Cuts)]
	for i, position := range basis[len(p.Basis):] {
		if p.Cuts[i].Position = position; position != simplex.Basic {
			p.Cuts[i].Used = iteration
		}
	}
	n := len(m.Stages[0].Columns)
	next := proposal{X: make([]float64, n), Ray: status == simplex.Unbounded, Bound: math.Inf(-1)}
	next.Estimates = slices.Repeat([]float64{math.Inf(-1)}, m.Clusters)
	if next.Ray {
		longest := math.SmallestNonzeroFloat64
		for k := range next.X {
			longest = max(longest, math.Abs(solver.Ray(k)))
		}
		for k := range next.X {
			next.X[k] = solver.Ray(k) / longest
		}
		return next, nil
	}
	for k := range next.X {
		next.X[k] = min(max(solver.Value(k), lp.Lower[k]), lp.Upper[k]) + 0
	}
	for k := range next.Estimates {
		if estimated[k] {
			next.Estimates[k] = solver.Value(n + k)
		}
	}
	if !anyPoint && !slices.Contains(estimated, false) {
		next.Bound = solver.Objective()
	}
	return next, nil
}
