package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/workload/qap"
	"github.com/gridboost/gridboost/sched/farm"
)

// qapRun is the run qap command.
type qapRun struct {
	workload
	search qap.Search
}

func (p *process) qapCommand() *cobra.Command {
	q := &qapRun{workload: p.newWorkload()}
	command := &cobra.Command{
		Use:   "qap FILE.dat",
		Short: "Solve a quadratic assignment problem by branch and bound",
		Long: `Qap proves the optimum of a QAPLIB file, with the Gilmore-Lawler bound. It prints the size, the cost and
the permutation, as in a .sln file. They do not depend on the grain, the ranks or failures.`,
		Example: `  gridboost run qap nug12.dat
  mpirun -np 9 gridboost run qap nug17.dat --grain 5000 --checkpoint nug17.saved --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			q.search.Load = func() (*qap.Problem, error) { return qap.Read(args[0]) }
			q.inputs = []namedPath{{"the problem", args[0]}}
			return q.execute(c, checkAtLeast(c.Flags(), 1, "grain"), q.run)
		},
	}
	command.Flags().IntVar(&q.search.Grain, "grain", 1000,
		"the most `nodes` that a task explores before it gives the rest back")
	addJSON(command.Flags(), &q.json)
	q.registerTasks(command)
	return command
}

func (q *qapRun) run(ctx context.Context, c comm.Comm, config farm.Config) (*outcome, error) {
	q.search.OnProgress = func(cost, nodes int64, waiting int) {
		q.progress(fmt.Sprintf("best cost %d after %d nodes, %d tasks waiting", cost, nodes, waiting))
	}
	s, err := qap.Solve(ctx, c, config, q.search)
	if s == nil {
		return nil, err
	}
	text := fmt.Sprintf("%d %d\n%s\n", len(s.Permutation), s.Cost, strings.Trim(fmt.Sprint(s.Permutation), "[]"))
	return &outcome{
		record: s.Record, dataHash: s.DataHash, size: len(s.Permutation),
		counts: map[string]int64{"nodes": s.Nodes, "tasks": s.Tasks},
		write:  q.writer(qapOptimum{s.Cost, s.Permutation, s.RootBound}, verbatim(text)),
	}, nil
}

// qapOptimum is the part of a solution that does not depend on how the search went.
type qapOptimum struct {
	Cost        int64 `json:"cost"`
	Permutation []int `json:"permutation"`
	RootBound   int64 `json:"root_bound"`
}
