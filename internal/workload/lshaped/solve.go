// Package lshaped solves two-stage stochastic linear programs on a task farm, by the multi-cut
// L-shaped method with weak synchronisation.
//
// Products are rounded by float64() before they are added, so that no processor fuses the two.
package lshaped

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/input/smps"
	"github.com/gridboost/gridboost/sched/farm"
)

// A problem without an optimum gives one of these errors, wrapped in a farm.InputError.
var (
	ErrInfeasible = errors.New("the problem is infeasible")
	ErrUnbounded  = errors.New("the problem is unbounded: feasible decisions improve the objective without end")
	errStalled    = errors.New("the method makes no progress, as the coefficients may differ too much in size")
)

// Options say what to solve, and how.
type Options struct {
	// Load is called on rank 0.
	Load func() (*smps.Problem, error)
	// Clusters is the number of tasks for each point, if there are that many scenarios.
	Clusters int
	// Sync is the share of a point's tasks that must be back before the next point is chosen.
	Sync float64
	// Gap is the distance of the bounds at which to stop, relative to the objective.
	Gap float64
	// Sample, unless zero, is a number of scenarios to draw by Seed.
	Sample int
	Seed   uint64
	// OnProgress, if set, is called now and then on rank 0. The objective and the bound may be infinite.
	OnProgress func(iteration int, objective, bound float64)
}

// Solution is an optimal first stage.
type Solution struct {
	Objective float64   `json:"objective"`
	X         []float64 `json:"x"`
	Names     []string  `json:"names"`
	// Bound is a proven bound on the optimum.
	Bound           float64 `json:"bound"`
	Scenarios       int     `json:"scenarios"`
	Sampled         bool    `json:"sampled"`
	Clusters        int     `json:"clusters"`
	Iterations      int     `json:"iterations"`
	Cuts            int     `json:"cuts"`
	FeasibilityCuts int     `json:"feasibility_cuts"`

	DataHash string       `json:"-"`
	Record   *farm.Record `json:"-"`
}

// Solve is called on every rank, and returns the solution on rank 0.
func Solve(ctx context.Context, c comm.Comm, config farm.Config, o Options) (*Solution, error) {
	var m *model
	var hash string
	searching := func(s *state) search { return search{m, s, o.Sync, o.Gap} }
	tasks := farm.Tasks[*model, task, result, state]{
		Start: func(s *state, queue *farm.Queue[task]) (*model, error) {
			p, err := o.Load()
			if err == nil {
				m, err = newModel(p, o)
			}
			if err != nil {
				return nil, farm.InputError{Err: err}
			}
			hash = fingerprint(p)
			first, err := searching(s).start()
			enqueue(queue, first)
			return m, asInputError(err)
		},
		Identity: func() map[string]string {
			return map[string]string{
				"the workload": "lshaped", "the data": hash,
				"--clusters": fmt.Sprint(m.Clusters), "--gap": fmt.Sprint(o.Gap),
				"--sample": fmt.Sprint(o.Sample), "--seed": fmt.Sprint(o.Seed), "?--sync": fmt.Sprint(o.Sync),
			}
		},
		Work: func(m *model, t task) (result, error) {
			r, err := evaluate(m, t)
			return r, asInputError(err)
		},
		Done: func(s *state, queue *farm.Queue[task], back farm.Outcome[task, result]) error {
			next, err := searching(s).take(back.Task, back.Result)
			if enqueue(queue, next); s.Finished {
				queue.Stop()
			}
			return asInputError(err)
		},
	}
	if o.OnProgress != nil {
		tasks.Progress = func(s *state, _ *farm.Queue[task]) {
			o.OnProgress(s.Iterations, m.reported(s.Upper), m.reported(s.Lower))
		}
	}
	s, record, err := farm.RunTasks(ctx, c, config, tasks)
	if s == nil || err != nil {
		return nil, err
	}
	solution := searching(s).solution()
	solution.DataHash, solution.Record = hash, record
	return solution, nil
}

// fingerprint goes into checkpoints, so it must not follow the layout of the problem's types.
func fingerprint(p *smps.Problem) string {
	kinds := map[smps.Kind]string{
		smps.RHS: "rhs", smps.Range: "range", smps.Cost: "cost",
		smps.Lower: "lower", smps.Upper: "upper", smps.Coefficient: "coefficient",
	}
	text := fmt.Appendln(nil, p.Name, p.Maximize, p.Constant)
	for _, c := range p.Columns {
		text = fmt.Appendln(text, "column", c.Name, c.Second, c.Cost, c.Lower, c.Upper)
		for _, e := range c.Entries {
			text = fmt.Appendln(text, e.Row, e.Value)
		}
	}
	for _, r := range p.Rows {
		text = fmt.Appendln(text, "row", r.Name, r.Second, int(r.Sense), r.RHS, r.Range)
	}
	for i, b := range p.Blocks {
		for _, o := range b.Outcomes {
			text = fmt.Appendln(text, "outcome", i, o.Probability)
			for _, c := range o.Changes {
				text = fmt.Appendln(text, kinds[c.Target.Kind], c.Target.Index, c.Target.Entry, c.Value)
			}
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// enqueue lets older points go first, which keeps the number of unfinished ones small.
func enqueue(queue *farm.Queue[task], tasks []task) {
	for _, t := range tasks {
		queue.Add(t, farm.Terms{Priority: -float64(t.Iteration)})
	}
}

// asInputError marks an error of the method as bad input, since each comes from the problem itself.
func asInputError(err error) error {
	if err == nil {
		return nil
	}
	return farm.InputError{Err: err}
}

func (s search) solution() *Solution {
	solution := &Solution{
		Objective: s.reported(s.Upper), X: s.Best, Bound: s.reported(min(s.Lower, s.Upper)),
		Scenarios: s.Scenarios, Sampled: s.Sampled, Clusters: s.Clusters,
		Iterations: s.Iterations, Cuts: s.OptimalityCuts + s.FeasibilityCuts, FeasibilityCuts: s.FeasibilityCuts,
	}
	for _, j := range s.Stages[0].Columns {
		solution.Names = append(solution.Names, s.Problem.Columns[j].Name)
	}
	return solution
}
