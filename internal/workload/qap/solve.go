package qap

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"sync"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// Search says how to run.
type Search struct {
	// Load runs on rank 0.
	Load func() (*Problem, error)
	// Grain is the most nodes that a task explores before it gives the rest back.
	Grain int
	// OnProgress, if set, is called on rank 0 now and then.
	OnProgress func(cost, nodes int64, waiting int)
}

// Solution is an optimum. Nodes and Tasks depend on the order in which results came; the rest does not.
type Solution struct {
	Cost int64
	// Permutation is each facility's location, from 1.
	Permutation  []int
	RootBound    int64
	Nodes, Tasks int64
	DataHash     string
	Record       *farm.Record
}

// task is a subtree to search, with the incumbent as it was when the task left.
type task struct {
	Node node
	Best incumbent
}

type result struct {
	Open  []node
	Best  incumbent
	Nodes int
}

// state is what a checkpoint holds besides the open nodes. Its stored form is in stored.go.
type state struct {
	Best         incumbent
	Nodes, Tasks int64
}

// Solve is called on every rank, and returns the solution on rank 0.
func Solve(ctx context.Context, c comm.Comm, config farm.Config, search Search) (*Solution, error) {
	var solution Solution
	var bounders sync.Pool
	tasks := farm.Tasks[*Problem, task, result, state]{
		Start: func(s *state, queue *farm.Queue[task]) (*Problem, error) {
			p, err := search.Load()
			if err != nil {
				return nil, farm.InputError{Err: err}
			}
			s.Best, solution.RootBound = localSearch(p), newBounder(p).bound(nil)
			solution.DataHash = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %d", p.A, p.B)))
			queue.Add(task{Node: node{Bound: math.MinInt64}}, farm.Terms{})
			return p, nil
		},
		Identity: func() map[string]string {
			return map[string]string{"the workload": "qap", "the data": solution.DataHash}
		},
		Prepare: func(s *state, t *task) bool {
			t.Best = incumbent{Cost: s.Best.Cost, Moves: s.Best.Moves}
			return s.Best.beatenBy(t.Node.Bound, t.Node.Moves)
		},
		Work: func(p *Problem, t task) (result, error) {
			b, found := bounders.Get().(*bounder)
			if !found {
				b = newBounder(p)
			}
			defer bounders.Put(b)
			open, nodes := b.explore(t.Node, &t.Best, search.Grain)
			return result{open, t.Best, nodes}, nil
		},
		Done: takeResult,
	}
	if search.OnProgress != nil {
		tasks.Progress = func(s *state, queue *farm.Queue[task]) {
			search.OnProgress(s.Best.Cost, s.Nodes, queue.Waiting())
		}
	}
	s, record, err := farm.RunTasks(ctx, c, config, tasks)
	if s == nil {
		return nil, err
	}
	solution.Cost, solution.Nodes, solution.Tasks, solution.Record = s.Best.Cost, s.Nodes, s.Tasks, record
	for _, location := range s.Best.Locations {
		solution.Permutation = append(solution.Permutation, int(location)+1)
	}
	return &solution, err
}

func takeResult(s *state, queue *farm.Queue[task], o farm.Outcome[task, result]) error {
	s.Nodes, s.Tasks = s.Nodes+int64(o.Result.Nodes), s.Tasks+1
	if found := o.Result.Best; found.Locations != nil && s.Best.beatenBy(found.Cost, found.Moves) {
		s.Best = found
	}
	// Deep nodes go first, which keeps the queue short. Their depth also tells how long they take.
	for i := len(o.Result.Open) - 1; i >= 0; i-- {
		n := o.Result.Open[i]
		queue.Add(task{Node: n}, farm.Terms{Priority: float64(len(n.Moves)), Kind: fmt.Sprint(len(n.Moves))})
	}
	return nil
}
