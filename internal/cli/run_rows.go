package cli

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/workload/rows"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/reduce"
)

// rowFlags say where the matrix of a reduction is.
type rowFlags struct{ rows.Source }

func (r *rowFlags) register(flags *pflag.FlagSet) {
	r.Timeout = reduce.DefaultTimeout
	flags.StringArrayVar(&r.Data, "data", nil, "the rows: a NumPy, IDX, Parquet or CSV `file`, "+
		"a folder of them, or an HTTP(S) URL; more paths are shards, more URLs are copies")
	flags.StringArrayVar(&r.Hosts, "host", nil,
		"the `URL` of a folder on a data host that has the files of --data; repeatable")
	flags.Var((*durationFlag)(&r.Timeout), "host-timeout",
		"how long a data host may be silent, and how long a read is retried")
}

func (r *rowFlags) check() error {
	if r.Timeout < 100*time.Millisecond {
		return errors.New("--host-timeout must be at least 100ms")
	}
	return r.Check()
}

func (r *rowFlags) inputs() []namedPath {
	var paths []namedPath
	for _, path := range r.Paths() {
		paths = append(paths, namedPath{"--data", path})
	}
	return paths
}

// withReads adds to counts what all workers have read: chunks, and each data host's bytes and failures.
func withReads(counts map[string]int64, record *farm.Record) map[string]int64 {
	for _, worker := range record.Workers {
		for name, count := range worker.Counts {
			counts[name] += count
		}
	}
	return counts
}
