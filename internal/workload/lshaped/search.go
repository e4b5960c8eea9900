package lshaped

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gridboost/gridboost/internal/workload/simplex"
)

// state is all that rank 0 remembers. Its stored form is in stored.go.
//
// The optimum always lies between Lower, which only rises, and Upper, which only falls.
// Upper comes only from points whose results are all back, and every task's point stays in Points until then.
type state struct {
	Master master
	// Points are the newest one, and earlier ones whose results are not all back.
	Points []*point
	// Fresh holds the cuts that have come since the master was last solved.
	Fresh []cut
	// Best is the cheapest fully evaluated point, Upper its cost, and Size the sum of the cost's absolute terms.
	Best               []float64
	Lower, Upper, Size float64
	// Feasible says that some point suits all scenarios, and Falls that the cost is unbounded if one does.
	Feasible, Falls bool
	Finished        bool

	Iterations, Improved            int // Improved is the last iteration that moved a bound.
	OptimalityCuts, FeasibilityCuts int
}

// point is a proposal under evaluation. Back counts the results that have come.
type point struct {
	Proposal        proposal
	Iteration, Back int
	// Values are by cluster, so that their sum does not depend on the order of arrival.
	Values                []float64
	Infeasible, Unbounded bool
}

// search takes results, and decides which point comes next. It knows nothing of workers.
type search struct {
	*model
	*state
	sync, gap float64
}

// start returns the first tasks.
func (s search) start() ([]task, error) {
	s.Lower, s.Upper = math.Inf(-1), math.Inf(1)
	return s.advance()
}

// take returns the tasks that follow from a result.
func (s search) take(t task, r result) ([]task, error) {
	p := s.Points[slices.IndexFunc(s.Points, func(p *point) bool { return p.Iteration == t.Iteration })]
	p.Back++
	switch r.Status {
	case simplex.Infeasible:
		p.Infeasible = true
		s.Fresh = append(s.Fresh, cut{Function: r.Cut, Cluster: t.Cluster, Used: t.Iteration, Feasibility: true})
	case simplex.Unbounded:
		p.Unbounded = true
	default:
		p.Values[t.Cluster] = r.Value
		if value, size := r.Cut.at(t.X, t.Ray); value > p.Proposal.Estimates[t.Cluster]+float64(1e-13*size) {
			s.Fresh = append(s.Fresh, cut{Function: r.Cut, Cluster: t.Cluster, Used: t.Iteration})
		}
	}
	if p.Back == s.Clusters {
		s.complete(p)
	}
	newest := s.Points[len(s.Points)-1]
	s.Points = slices.DeleteFunc(s.Points, func(p *point) bool { return p.Back == s.Clusters && p != newest })
	switch {
	case s.Falls && s.Feasible:
		return nil, ErrUnbounded
	case s.closed(s.gap * math.Abs(s.reported(s.Upper))):
		s.Finished = true
		return nil, nil
	case float64(newest.Back) < s.sync*float64(s.Clusters), len(s.Fresh) == 0 && s.waiting():
		return nil, nil
	}
	return s.advance()
}

// closed reports whether the bounds lie within the gap of each other.
func (s search) closed(gap float64) bool { return s.Best != nil && s.Upper-s.Lower <= gap }

func (s search) waiting() bool {
	return slices.ContainsFunc(s.Points, func(p *point) bool { return p.Back < s.Clusters })
}

// complete draws the conclusions from a point whose results are all back.
func (s search) complete(p *point) {
	cost, size := s.firstCost(p.Proposal.X)
	for _, value := range p.Values {
		cost, size = cost+value, size+math.Abs(value)
	}
	s.Feasible = s.Feasible || !p.Infeasible && !p.Proposal.Ray
	switch {
	case p.Infeasible:
	case p.Unbounded:
		s.Falls = true
	case p.Proposal.Ray:
		s.Falls = s.Falls || cost < -1e-9*max(size, s.costScale())
	case cost < s.Upper:
		s.Best, s.Upper, s.Size, s.Improved = p.Proposal.X, cost, size, s.Iterations
	}
}

// advance solves the master, and returns the tasks of its proposal unless that is being evaluated already.
func (s search) advance() ([]task, error) {
	s.addFreshCuts()
	next, err := s.Master.solve(s.model, s.Iterations, s.Falls)
	if err != nil {
		return nil, err
	}
	risen := next.Bound > s.Lower
	if risen {
		s.Lower, s.Improved = next.Bound, s.Iterations
	}
	if s.Finished = s.closed(s.gap * math.Abs(s.reported(s.Upper))); s.Finished {
		return nil, nil
	}
	const maxStalledIterations = 2000
	repeated := slices.ContainsFunc(s.Points, func(p *point) bool { return same(p.Proposal, next) })
	switch {
	case repeated && s.waiting():
		return nil, nil
	case repeated || s.Iterations > s.Improved+maxStalledIterations:
		// Only rounding errors are left, as where the optimum is zero.
		if s.Finished = s.closed(1e-7 * max(s.Size, s.costScale())); s.Finished {
			return nil, nil
		}
		return nil, fmt.Errorf("%w: after %d iterations the optimum lies between %.10g and %.10g", errStalled,
			s.Iterations, s.reported(s.Lower), s.reported(s.Upper))
	}
	if risen { // The bound has risen, so dropping cuts cannot lead back to an earlier master.
		s.Master.prune(3*s.Clusters+4*len(next.X), s.Iterations)
	}
	s.Iterations++
	s.Points = slices.DeleteFunc(s.Points, func(p *point) bool { return p.Back == s.Clusters })
	s.Points = append(s.Points, &point{Proposal: next, Iteration: s.Iterations, Values: make([]float64, s.Clusters)})
	tasks := make([]task, s.Clusters)
	for k := range tasks {
		tasks[k] = task{Iteration: s.Iterations, Cluster: k, X: next.X, Ray: next.Ray}
	}
	return tasks, nil
}

// addFreshCuts gives the master the fresh cuts, in an order that does not depend on their arrival.
func (s search) addFreshCuts() {
	slices.SortFunc(s.Fresh, func(a, b cut) int { return cmp.Or(a.Used-b.Used, a.Cluster-b.Cluster) })
	for _, c := range s.Fresh {
		count := &s.OptimalityCuts
		if c.Used = s.Iterations; c.Feasibility {
			count = &s.FeasibilityCuts
		}
		if s.Master.add(c) {
			*count++
		}
	}
	s.Fresh = nil
}

func same(a, b proposal) bool {
	return a.Ray == b.Ray && slices.EqualFunc(a.X, b.X, func(x, y float64) bool {
		return math.Abs(x-y) <= 1e-13*max(math.Abs(x), 0.01)
	})
}
