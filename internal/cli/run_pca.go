package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/workload/pca"
	"github.com/gridboost/gridboost/sched/farm"
)

// pcaRun is the run pca command.
type pcaRun struct {
	workload
	data            rowFlags
	components      int
	savedComponents string
}

func (p *process) pcaCommand() *cobra.Command {
	r := &pcaRun{workload: p.newWorkload()}
	command := &cobra.Command{
		Use:   "pca --data FILE",
		Short: "Find the principal components of rows on disk or on data hosts",
		Long: `Pca prints the variance along each of the first principal components; its JSON also has the mean and the
components. The rows are read in blocks, so they need not fit into memory.`,
		Example: "  gridboost run pca --data x.npy --components 5 --json",
		Args:    cobra.NoArgs,
	}
	flags := command.Flags()
	r.data.register(flags)
	flags.IntVar(&r.components, "components", 0, "how many to find (default: 10, or all if there are fewer)")
	flags.StringVar(&r.savedComponents, "save-components", "", "a .npy `file` for the components, one a row")
	addJSON(flags, &r.json)
	r.register(command, "block")
	command.RunE = func(*cobra.Command, []string) error {
		r.inputs, r.outputs = r.data.inputs(), []namedPath{{"--save-components", r.savedComponents}}
		return r.execute(command, cmp.Or(checkAtLeast(flags, 1, "components"), r.data.check()), r.run)
	}
	return command
}

func (r *pcaRun) run(ctx context.Context, c comm.Comm, config farm.Config) (*outcome, error) {
	result, err := pca.Run(ctx, c, config, r.data.Source, r.components)
	if result == nil {
		return nil, err
	}
	writeComponents := func(w io.Writer) error { return ndarray.WriteMatrix(w, result.Components) }
	return &outcome{
		record: result.Record, dataHash: result.DataHash, size: result.Rows,
		counts: withReads(map[string]int64{"columns": int64(result.Columns)}, result.Record),
		write:  r.writer(result, func(w io.Writer) error { return printVariances(w, result) }),
		save:   func() error { return saveIfNamed(r.savedComponents, writeComponents) },
	}, nil
}

func printVariances(w io.Writer, result *pca.Result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%d rows, %d columns, total variance %.6g\n", result.Rows, result.Columns, result.TotalVariance)
	fmt.Fprintln(table, "component\tvariance\tshare\tso far\t")
	soFar := 0.0
	for i, share := range result.Shares {
		soFar += share
		fmt.Fprintf(table, "%d\t%.6g\t%.2f%%\t%.2f%%\t\n", i+1, result.Variances[i], 100*share, 100*soFar)
	}
	return table.Flush()
}
