package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/input/smps"
	"github.com/gridboost/gridboost/internal/workload/lshaped"
	"github.com/gridboost/gridboost/sched/farm"
)

// lshapedRun is the run lshaped command.
type lshapedRun struct {
	workload
	files   smps.Files
	options lshaped.Options
}

func (p *process) lshapedCommand() *cobra.Command {
	l := &lshapedRun{workload: p.newWorkload()}
	command := &cobra.Command{
		Use:   "lshaped FILE.cor",
		Short: "Solve a two-stage stochastic linear program by cutting planes",
		Long: `Lshaped reads a problem in SMPS form, whose .tim and .sto files lie beside the core file, and prints the
optimum and the first-stage decision. With --sync 1 they do not depend on the ranks or failures.`,
		Example: `  gridboost run lshaped lands.cor
  mpirun -np 9 gridboost run lshaped storm.cor --sample 1000 --sync 0.8 --json`,
		Args: cobra.ExactArgs(1),
		RunE: l.start,
	}
	flags, o := command.Flags(), &l.options
	flags.StringVar(&l.files.Time, "time", "", "the time `file` (default: beside the core file)")
	flags.StringVar(&l.files.Stoch, "stoch", "", "the stoch `file` (default: beside the core file)")
	flags.Float64Var(&o.Sync, "sync", 1, "the `share` of an iteration's tasks that must be back before the next starts")
	flags.IntVar(&o.Clusters, "clusters", 32, "groups of scenarios, each a task and a cut in every iteration")
	flags.Float64Var(&o.Gap, "gap", 1e-9, "stop when the bounds are this close, relative to the objective")
	flags.IntVar(&o.Sample, "sample", 0, "solve for this many scenarios drawn at random (default: all scenarios)")
	addSeed(flags, &o.Seed, "the sample")
	addJSON(flags, &l.json)
	l.registerTasks(command)
	return command
}

func (l *lshapedRun) start(c *cobra.Command, args []string) error {
	l.files.Core = args[0]
	files, missing := l.files.Complete() // only rank 0 needs to find them
	l.options.Load = func() (*smps.Problem, error) {
		if missing != nil {
			return nil, missing
		}
		problem, warnings, err := smps.Read(files)
		l.warn(warnings...)
		return problem, err
	}
	l.inputs = []namedPath{
		{"the core file", files.Core}, {"the time file", files.Time}, {"the stoch file", files.Stoch},
	}
	return l.execute(c, l.check(c.Flags()), l.run)
}

func (l *lshapedRun) check(flags *pflag.FlagSet) error {
	switch o := l.options; {
	case !(o.Sync > 0 && o.Sync <= 1):
		return fmt.Errorf("--sync %g is out of range: give a share above 0 and at most 1", o.Sync)
	case !(o.Gap >= 0 && o.Gap < 1):
		return fmt.Errorf("--gap %g is out of range: give at least 0 and less than 1", o.Gap)
	case flags.Changed("seed") && !flags.Changed("sample"):
		return errors.New("--seed needs --sample")
	}
	return cmp.Or(checkRange(flags, "clusters", 1, lshaped.MaxClusters),
		checkRange(flags, "sample", 1, lshaped.MaxScenarios))
}

func (l *lshapedRun) run(ctx context.Context, c comm.Comm, config farm.Config) (*outcome, error) {
	l.options.OnProgress = func(iteration int, objective, bound float64) {
		l.progress(fmt.Sprintf("iteration %d: objective %.10g, bound %.10g", iteration, objective, bound))
	}
	s, err := lshaped.Solve(ctx, c, config, l.options)
	if s == nil {
		return nil, err
	}
	return &outcome{
		record: s.Record, dataHash: s.DataHash, size: s.Scenarios,
		counts: map[string]int64{"iterations": int64(s.Iterations), "cuts": int64(s.Cuts)},
		write:  l.writer(s, func(w io.Writer) error { return printDecision(w, s) }),
	}, nil
}

func printDecision(w io.Writer, s *lshaped.Solution) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	var text strings.Builder
	fmt.Fprintf(&text, "objective\t%.10g\nbound\t%.10g\n", s.Objective, s.Bound)
	fmt.Fprintf(&text, "scenarios\t%d\niterations\t%d\ncuts\t%d\n\n", s.Scenarios, s.Iterations, s.Cuts)
	for k, name := range s.Names {
		fmt.Fprintf(&text, "%s\t%.10g\n", name, s.X[k])
	}
	return errors.Join(verbatim(text.String())(table), table.Flush())
}
