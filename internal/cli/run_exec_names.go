package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/workload/queries"
)

// execNames are the flags that name files and words, each kind in the order given.
type execNames struct{ fragments, queries, data, partitions []nameSource }

// nameSource is one use of such a flag.
type nameSource struct {
	namedPath
	expand func(string) ([]string, error)
}

func (n *execNames) register(flags *pflag.FlagSet) {
	add := func(to *[]nameSource, name string, expand func(string) ([]string, error), usage string) {
		flags.Func(name, usage+"; repeatable", func(value string) error {
			*to = append(*to, nameSource{namedPath{"--" + name, value}, expand})
			return nil
		})
	}
	asItIs := func(word string) ([]string, error) { return []string{word}, nil }
	add(&n.fragments, "fragment", queries.Glob, "a file, or a quoted `pattern` of files")
	add(&n.fragments, "fragment-list", queries.ReadList, "a `file` that names a fragment on each line")
	add(&n.queries, "query", asItIs, "a file or any other `word`")
	add(&n.queries, "query-files", queries.Glob, "a quoted `pattern` of files that are each a query")
	add(&n.queries, "query-list", queries.ReadList, "a `file` with a query on each line")
	add(&n.partitions, "partition", queries.Glob, "instead of --fragment: a quoted `pattern` for one of several nested fragmentations of the same data")
	add(&n.data, "data", queries.Glob, "instead of --fragment: a file or `pattern` to be cut up as the job runs")
}

// resolve expands the patterns and lists. It returns all that the job reads, even if some of it is missing.
func (n *execNames) resolve(in *queries.Inputs) (read []namedPath, err error) {
	expand := func(sources []nameSource) (lists [][]string) {
		for _, source := range sources {
			names, problem := source.expand(source.path)
			if problem != nil && err == nil {
				err = fmt.Errorf("%s: %w", source.flag, problem)
			}
			lists, read = append(lists, names), append(read, source.namedPath)
			for _, name := range names {
				read = append(read, namedPath{source.flag, name})
			}
		}
		return lists
	}
	in.Fragments, in.Data = slices.Concat(expand(n.fragments)...), slices.Concat(expand(n.data)...)
	in.Partitions, in.Queries = expand(n.partitions), slices.Concat(expand(n.queries)...)
	return read, err
}
