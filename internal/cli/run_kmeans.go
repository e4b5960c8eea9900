package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/workload/kmeans"
	"github.com/gridboost/gridboost/sched/farm"
)

// kmeansRun is the run kmeans command.
type kmeansRun struct {
	workload
	data            rowFlags
	settings        kmeans.Settings
	centers, labels string
}

func (p *process) kmeansCommand() *cobra.Command {
	k := &kmeansRun{workload: p.newWorkload()}
	command := &cobra.Command{
		Use:   "kmeans --data X.npy --clusters K",
		Short: "Cluster rows by k-means, streaming them from files or data hosts",
		Long: `Kmeans runs Lloyd's algorithm, and prints each cluster's size and centre. The rows are read in blocks,
so they need not fit into memory.`,
		Example: `  gridboost run kmeans --data x.npy --clusters 8 --save-centers centers.npy --save-labels labels.txt
  mpirun -np 9 gridboost run kmeans --data shards/ --init centers.npy --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			k.inputs = append(k.data.inputs(), namedPath{"--init", k.settings.Init})
			k.outputs = []namedPath{{"--save-centers", k.centers}, {"--save-labels", k.labels}}
			return k.execute(command, cmp.Or(k.data.check(), k.check(command.Flags().Changed)), k.run)
		},
	}
	flags, s := command.Flags(), &k.settings
	k.data.register(flags)
	flags.IntVarP(&s.Clusters, "clusters", "k", 0, "the number of clusters (default: the rows of --init)")
	flags.StringVar(&s.Init, "init", "", "a `file` of starting centres (default: k-means++ on a sample)")
	addSeed(flags, &s.Seed, "the sample and k-means++")
	flags.IntVar(&s.Iterations, "iterations", 300, "the most iterations; 0 only assigns the rows")
	flags.Float64Var(&s.Tolerance, "tolerance", 1e-4,
		"stop when the centres' squared moves add up to this share of the mean variance")
	flags.StringVar(&k.centers, "save-centers", "", "a `file` for the centres: NumPy if it ends in .npy, else CSV")
	flags.StringVar(&k.labels, "save-labels", "",
		"a `file` for each row's cluster: NumPy if it ends in .npy, else text")
	addISA(flags, &s.ISA)
	addJSON(flags, &k.json)
	k.register(command, "block")
	return command
}

func (k *kmeansRun) check(given func(flag string) bool) error {
	if !given("clusters") && k.settings.Init == "" {
		return errors.New("give the number of clusters with --clusters, or starting centres with --init")
	}
	return k.settings.Check()
}

func (k *kmeansRun) run(ctx context.Context, c comm.Comm, config farm.Config) (*outcome, error) {
	k.settings.Source = k.data.Source
	k.settings.Progress = func(iteration int, shift float64) {
		k.progress(fmt.Sprintf("iteration %d: the squared moves add up to %.4g", iteration, shift))
	}
	r, err := kmeans.Run(ctx, c, config, k.settings)
	if r == nil {
		return nil, err
	}
	if empty := slices.Index(r.Sizes, 0); empty >= 0 && r.Converged {
		k.warn(fmt.Sprintf("cluster %d has no rows; are there fewer distinct rows than clusters?", empty))
	}
	return &outcome{
		record: r.Record, write: k.writer(r, r.WriteSummary), dataHash: r.DataHash, size: r.Rows,
		counts: withReads(map[string]int64{"iterations": int64(r.Iterations)}, r.Record),
		save: func() error {
			if err := writeArray(k.centers, r.WriteCenters); err != nil {
				return err
			}
			return writeArray(k.labels, func(w io.Writer, numpy bool) error { return r.WriteLabels(ctx, w, numpy) })
		},
	}, nil
}

// writeArray writes a file, if one is named, in the form that its name asks for.
func writeArray(path string, write func(w io.Writer, numpy bool) error) error {
	return saveIfNamed(path, func(w io.Writer) error { return write(w, strings.EqualFold(filepath.Ext(path), ".npy")) })
}
