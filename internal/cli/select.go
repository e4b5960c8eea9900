package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/evaluate/selection"
	"github.com/gridboost/gridboost/internal/input/tabular"
	"github.com/gridboost/gridboost/sched/farm"
)

// selector is the select command.
type selector struct {
	workload
	selection                 selection.Selection
	table                     tableFlags
	reduced, plot, plotFormat string
}

func (p *process) selectCommand() *cobra.Command {
	s := &selector{workload: p.newWorkload()}
	command := &cobra.Command{
		Use:   "select",
		Short: "Pick the informative columns of a table, and test the pick",
		Long: `Select boosts stumps until so many distinct columns are in use, and lists them. Cross-validation
selects anew inside each fold, so its error is not biased by the choice. The output depends on
the data, the settings and the seed alone, not on ranks or threads.`,
		Example: `  gridboost select --data genes.csv --target diagnosis --top 10
  gridboost select --data visits.csv --target outcome --group patient --top 5 --cv 5 \
      --save-reduced short.csv --plot top.svg
  mpirun -np 9 gridboost select --data genes.csv --target diagnosis --stability 100 --permutations 199 --json`,
		Args: cobra.NoArgs,
		RunE: s.start,
	}
	flags, r, t := command.Flags(), &s.selection.Request, &s.selection.Training
	s.table.registerAll(flags)
	flags.IntVar(&r.Top, "top", 0, "select this many distinct columns (default 10, or no limit with --rounds)")
	flags.IntVar(&r.Rounds, "rounds", 0, "stop after this many rounds, for each class if there are more than two")
	flags.IntVar(&r.Folds, "cv", 0,
		"the `folds` of the cross-validation; 0 is none (default 10, or as many as the data allows)")
	flags.IntVar(&r.Repeats, "repeats", 1, "cross-validate this many times, with other folds")
	flags.IntVar(&r.Subsamples, "stability", 0, "select again on this many random halves of the rows")
	flags.IntVar(&r.Permutations, "permutations", 0,
		"cross-validate on this many shuffles of the labels, for a p-value")
	addSeed(flags, &r.Seed, "the folds, the halves and the shuffles")
	addVariant(flags, &t.Variant, boost.Discrete)
	addNoReuse(flags, &t.NoReuse)
	s.resultFlags.register(flags)
	flags.StringVar(&s.reduced, "save-reduced", "", "a CSV `file` for the selected columns and the labels")
	addFormerName(flags, "reduced", "save-reduced")
	addPlot(flags, &s.plot, "the selection")
	addReport(flags, &s.report)
	addKernel(flags, &t.Kernel)
	addISA(flags, &t.ISA)
	s.farm.register(flags, "fit")
	_ = command.MarkFlagRequired("data") // the flag exists
	return command
}

func (s *selector) start(command *cobra.Command, _ []string) error {
	flags, r := command.Flags(), &s.selection.Request
	if r.Top == 0 && r.Rounds == 0 {
		r.Top = selection.Usual
	}
	if !flags.Changed("cv") {
		r.Folds = selection.Usual
	}
	s.inputs = []namedPath{{"--data", s.table.Data}, {"--labels", s.table.Labels}}
	s.outputs = []namedPath{{"--save-reduced", s.reduced}, {"--plot", s.plot}}
	var badPlot error
	s.plotFormat, badPlot = plotFormat(s.plot)
	mistake := cmp.Or(
		checkAtLeast(flags, 1, "top", "rounds", "repeats"), checkAtLeast(flags, 0, "cv", "stability", "permutations"),
		badPlot, r.Check(), checkForAllRanks(s.selection.Training))
	return s.execute(command, mistake, s.run)
}

func (s *selector) run(ctx context.Context, c comm.Comm, config farm.Config) (*outcome, error) {
	limitGarbage()
	s.shown, s.selection.Training.Farm = time.Now(), config
	s.selection.OnProgress = func(done, fits int) {
		if s.terminal || time.Since(s.shown) > 10*time.Second {
			s.show(fmt.Sprintf("fit %d/%d", done, fits))
		}
	}
	var set *tabular.Set
	var data *selection.Data
	report, err := selection.Run(ctx, c, s.selection, func() (_ *selection.Data, err error) {
		if set, err = tabular.Load(s.table.Source); err != nil {
			return nil, badInput(err)
		}
		s.warn(set.Warnings...)
		releaseGarbage()
		data = &selection.Data{Rows: set.Rows, Groups: set.Groups}
		return data, nil
	})
	if data != nil && errors.As(err, new(farm.InputError)) { // the data does not suit the settings
		return nil, fmt.Errorf("%s: %w", s.table.Data, err)
	} else if report == nil {
		return nil, err
	}
	s.warn(report.Warnings...)
	report.Warnings = append(report.Warnings, set.Warnings...)
	heading := selection.Heading{ID: s.table.ID, Group: s.table.Group, Target: set.Target}
	reduced := func(w io.Writer) error { return report.WriteReduced(w, data, set.IDs, heading) }
	plot := func(w io.Writer) error { return report.WritePlot(w, s.plotFormat) }
	return &outcome{
		record: report.Record, dataHash: report.DataHash, size: report.Examples,
		counts: map[string]int64{"fits": int64(report.Fits)}, write: s.writer(report, verbatim(report.Text())),
		save: func() error { return cmp.Or(saveIfNamed(s.reduced, reduced), saveIfNamed(s.plot, plot)) },
	}, nil
}
