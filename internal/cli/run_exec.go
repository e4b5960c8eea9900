package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/workload/queries"
	"github.com/gridboost/gridboost/sched/farm"
)

// execution is the run exec command.
type execution struct {
	workload
	queries.Request
	names execNames
}

func (p *process) execCommand() *cobra.Command {
	e := &execution{workload: p.newWorkload()}
	command := &cobra.Command{
		Use:   "exec [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Run a command on every fragment for every query, with the outputs in order",
		Long: `Exec runs a command on every fragment for every query, and prints the outputs as if the commands had
run one by one. {fragment} and {query} are replaced in its arguments, and {fragment:stem} and {query:stem}
by the same without the extension. No shell is involved. --data and --partition need a command whose
output for a whole is its outputs for the parts, one after the other.`,
		Example: `  gridboost run exec --fragment 'logs/*.txt' --query error --query warning --ok-status 1 \
      -- grep -H -e {query} {fragment}
  gridboost run exec --data big.txt --split lines -- tr a-z A-Z`,
		DisableFlagsInUseLine: true,
		RunE:                  e.run,
	}
	flags := command.Flags()
	e.names.register(flags)
	flags.Var(&e.Records, "split", "where --data may be cut: lines, fasta, fastq, or bytes:N")
	annotate(flags.Lookup("split"), choicesNote, "lines", "fasta", "fastq")
	flags.IntSliceVar(&e.Command.Success, "ok-status", nil,
		"exit `statuses` besides 0 that count as success, such as grep's 1")
	addWorkDir(flags, &e.WorkDir, "beside --checkpoint or --out")
	e.register(command, "fragment")
	policy := flags.Lookup("sched")
	policy.Usage, policy.DefValue = policy.Usage+" (default: hff for --fragment, else hff-factor)", ""
	return command
}

func (e *execution) run(command *cobra.Command, words []string) error {
	e.Command.Words, e.Stderr = words, e.plainStderr
	e.Progress = func(done, queries int) {
		if queries > 1 {
			e.progress(fmt.Sprintf("query %d/%d", done, queries))
		}
	}
	if !command.Flags().Changed("sched") {
		e.farm.config.Sched.Policy = execPolicy(command.Flags())
	}
	var unreadable error
	if e.launch.Rank == 0 { // the others need not reach the lists
		e.inputs, unreadable = e.names.resolve(&e.Inputs)
	}
	var output *queries.Output
	job := func(ctx context.Context, c comm.Comm, config farm.Config) (_ *outcome, err error) {
		if unreadable != nil {
			return nil, failJob(ctx, c, config, badInput(unreadable))
		}
		if output, err = queries.Run(ctx, c, config, e.Request); output == nil {
			return nil, err
		}
		return &outcome{
			record: output.Record, write: output.Write, save: output.Clear,
			dataHash: output.DataHash, size: output.Items, counts: map[string]int64{"commands": int64(output.Commands)},
		}, nil
	}
	err := e.execute(command, e.check(command.ArgsLenAtDash()), job)
	if err != nil && output != nil {
		output.Abandon()
	}
	return err
}

// execPolicy is the default of --sched.
func execPolicy(flags *pflag.FlagSet) string {
	if flags.Changed("fragment") || flags.Changed("fragment-list") {
		return "hff"
	}
	return "hff-factor"
}

func (e *execution) check(wordsBeforeDash int) error {
	kinds := 0
	for _, given := range [][]nameSource{e.names.fragments, e.names.partitions, e.names.data} {
		kinds += min(len(given), 1)
	}
	splits := e.Records != queries.Records{}
	switch {
	case wordsBeforeDash != 0 && len(e.Command.Words) > 0:
		return fmt.Errorf("%q is neither a flag nor after --: put -- before the command, and quotes around a pattern",
			e.Command.Words[0])
	case kinds != 1:
		return errors.New("give the data in one way: " +
			"--fragment or --fragment-list, --data with --split, or --partition")
	case splits != (len(e.names.data) > 0):
		return errors.New("--data and --split go together; --fragment takes whole files")
	}
	return e.Command.Check(len(e.names.queries) > 0, splits)
}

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
	literal := func(word string) ([]string, error) { return []string{word}, nil }
	add(&n.fragments, "fragment", queries.Glob, "a file, or a quoted `pattern` of files")
	add(&n.fragments, "fragment-list", queries.ReadList, "a `file` that names a fragment on each line")
	add(&n.queries, "query", literal, "a file or any other `word`")
	add(&n.queries, "query-files", queries.Glob, "a quoted `pattern` of files that are each a query")
	add(&n.queries, "query-list", queries.ReadList, "a `file` with a query on each line")
	add(&n.partitions, "partition", queries.Glob,
		"instead of --fragment: a quoted `pattern` for one of several nested fragmentations of the same data")
	add(&n.data, "data", queries.Glob, "instead of --fragment: a file or `pattern` to be cut up as the job runs")
}

// resolve expands the patterns and lists. It returns all that the job reads, even if some of it is missing.
func (n *execNames) resolve(in *queries.Inputs) (read []namedPath, err error) {
	expand := func(sources []nameSource) (lists [][]string) {
		for _, source := range sources {
			names, problem := source.expand(source.Path)
			if problem != nil && err == nil {
				err = fmt.Errorf("%s: %w", source.Name, problem)
			}
			lists, read = append(lists, names), append(read, source.namedPath)
			for _, name := range names {
				read = append(read, namedPath{source.Name, name})
			}
		}
		return lists
	}
	in.Fragments, in.Data = slices.Concat(expand(n.fragments)...), slices.Concat(expand(n.data)...)
	in.Partitions, in.Queries = expand(n.partitions), slices.Concat(expand(n.queries)...)
	return read, err
}
