package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/evaluate/selection"
	"github.com/gridboost/gridboost/internal/input/tabular"
	"github.com/gridboost/gridboost/sched/farm"
)

// selector is the select command.
type selector struct {
	delivery
	selection     selection.Selection
	table         tableFlags
	farm          farmFlags
	reduced, plot string

	plotFormat string
	set        *tabular.Set
}

func (p *process) selectCommand() *cobra.Command {
	s := &selector{delivery: delivery{process: p}}
	command := &cobra.Command{
		Use:   "select",
		Short: "Pick the telling columns of a table, and test the pick",
		Long: `Select boosts stumps until so many distinct columns are in use, and lists them. Cross-validation
selects anew inside each fold, so its error is not flattered by the choice. The output depends on
the data, the settings and the seed alone, not on ranks or threads.`,
		Example: `  gridboost select --data genes.csv --target diagnosis --top 10
  gridboost select --data visits.csv --target outcome --group patient --top 5 --cv 5 --save-reduced short.csv --plot top.svg
  mpirun -np 9 gridboost select --data genes.csv --target diagnosis --stability 100 --permutations 199 --json`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return s.run(c.Context(), c.Flags()) },
	}
	flags, r, t := command.Flags(), &s.selection.Request, &s.selection.Training
	s.table.registerAll(flags)
	flags.IntVar(&r.Top, "top", 0, "select this many distinct columns (default 10, or no limit with --rounds)")
	flags.IntVar(&r.Rounds, "rounds", 0, "stop after this many rounds, for each class if there are more than two")
	flags.IntVar(&r.Folds, "cv", 0, "the `folds` of the cross-validation; 0 is none (default 10, or as many as the data allows)")
	flags.IntVar(&r.Repeats, "repeats", 1, "cross-validate this many times, with other folds")
	flags.IntVar(&r.Subsamples, "stability", 0, "select again on this many random halves of the rows")
	flags.IntVar(&r.Permutations, "permutations", 0, "cross-validate on this many shuffles of the labels, for a p-value")
	addSeed(flags, &r.Seed, "the folds, the halves and the shuffles")
	addVariant(flags, &t.Variant, boost.Discrete)
	addNoReuse(flags, &t.NoReuse)
	s.register(flags)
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

func (s *selector) outputs() []namedPath {
	return []namedPath{s.path(), {"--save-reduced", s.reduced}, {"--plot", s.plot}, {"--report", s.report}}
}

func (s *selector) run(ctx context.Context, flags *pflag.FlagSet) error {
	if err := s.claimStatusFile(&s.farm, append(s.table.inputs(), s.outputs()...)); err != nil {
		return badInput(err)
	}
	if err := s.resolveFlags(flags); err != nil {
		return badInput(err)
	}
	limitGarbage()
	status := newStatusLine(s.stderr)
	status.shown, s.selection.Training.Farm.Notice = time.Now(), status.notice
	s.selection.OnProgress = func(done, fits int) {
		if status.terminal || time.Since(status.shown) > 10*time.Second {
			status.show(fmt.Sprintf("fit %d/%d", done, fits))
		}
	}
	return s.onFarm(ctx, &s.farm, func(ctx context.Context, c comm.Comm) error {
		report, err := selection.Run(ctx, c, s.selection, func() (*selection.Data, error) { return s.load(status) })
		switch status.clear(); {
		case s.set != nil && errors.As(err, new(farm.InputError)):
			return fmt.Errorf("%s: %w", s.table.Data, err)
		case err != nil || c.Rank() != 0:
			return err
		}
		status.warn(report.Warnings...)
		report.Warnings = append(report.Warnings, s.set.Warnings...)
		return s.save("select", s.outcome(report), s.selection.Training.Farm, c.Size())
	})
}

func (s *selector) resolveFlags(flags *pflag.FlagSet) (err error) {
	for _, flag := range []struct {
		name  string
		least int
	}{{"top", 1}, {"rounds", 1}, {"cv", 0}, {"repeats", 1}, {"stability", 0}, {"permutations", 0}} {
		if number, _ := strconv.Atoi(flags.Lookup(flag.name).Value.String()); flags.Changed(flag.name) && number < flag.least {
			return fmt.Errorf("--%s must be at least %d", flag.name, flag.least)
		}
	}
	r, t := &s.selection.Request, &s.selection.Training
	if r.Top == 0 && r.Rounds == 0 {
		r.Top = selection.Usual
	}
	if !flags.Changed("cv") {
		r.Folds = selection.Usual
	}
	if s.plot != "" {
		if s.plotFormat, err = selection.PlotFormat(s.plot); err != nil {
			return fmt.Errorf("--plot: %w", err)
		}
	}
	if t.Farm, err = s.farm.resolve(flags, s.out); err != nil {
		return err
	}
	return cmp.Or(r.Check(), checkForAllRanks(*t))
}

func (s *selector) data() *selection.Data {
	return &selection.Data{Rows: s.set.Rows, Groups: s.set.Groups}
}

func (s *selector) load(status *statusLine) (_ *selection.Data, err error) {
	if err := checkOutputs(s.table.inputs(), append(s.outputs(), s.farm.outputs()...)...); err != nil {
		return nil, badInput(err)
	}
	if s.set, err = s.table.load(); err != nil {
		return nil, badInput(err)
	}
	status.warn(s.set.Warnings...)
	releaseGarbage()
	return s.data(), nil
}

func (s *selector) outcome(report *selection.Report) *outcome {
	heading := selection.Heading{ID: s.table.ID, Group: s.table.Group, Target: s.set.Target}
	return &outcome{
		record: report.Record, dataHash: report.DataHash, size: report.Examples, counts: map[string]int64{"fits": int64(report.Fits)},
		write: s.writer(report, report.WriteTable),
		save: func() error {
			return cmp.Or(
				saveIfNamed(s.reduced, func(w io.Writer) error { return report.WriteReduced(w, s.data(), trueIDs(s.set.IDs), heading) }),
				saveIfNamed(s.plot, func(w io.Writer) error { return report.WritePlot(w, s.plotFormat) }))
		},
	}
}

// trueIDs drops ids that only count the rows, as they would be read back as a feature.
func trueIDs(ids []string) []string {
	for row, id := range ids {
		if id != strconv.Itoa(row) {
			return ids
		}
	}
	return nil
}
