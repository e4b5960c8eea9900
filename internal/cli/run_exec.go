package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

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
		Long: `Exec runs a command on every fragment for every query, and prints the outputs as if the commands had run one by one.
{fragment} and {query} are replaced in its arguments, and {fragment:stem} and {query:stem} by the same without the extension.
No shell is involved. --data and --partition need a command whose output for a whole is its outputs for the parts, one after the other.`,
		Example: `  gridboost run exec --fragment 'logs/*.txt' --query error --query warning --ok-status 1 -- grep -H -e {query} {fragment}
  gridboost run exec --data big.txt --split lines -- tr a-z A-Z`,
		DisableFlagsInUseLine: true,
		RunE:                  e.run,
	}
	flags := command.Flags()
	e.names.register(flags)
	flags.Var(&e.Records, "split", "where --data may be cut: lines, fasta, fastq, or bytes:N")
	annotate(flags.Lookup("split"), choicesNote, "lines", "fasta", "fastq")
	flags.IntSliceVar(&e.Command.Success, "ok-status", nil, "exit `statuses` besides 0 that count as success, such as grep's 1")
	addWorkDir(flags, &e.WorkDir, "beside --checkpoint or --out")
	e.register(command, "fragment")
	policy := flags.Lookup("sched")
	policy.Usage, policy.DefValue = policy.Usage+" (default: hff for --fragment, else hff-factor)", ""
	return command
}

func (e *execution) run(command *cobra.Command, words []string) error {
	e.Command.Words, e.Stderr = words, e.ownStderr
	e.Progress = func(done, queries int) {
		if queries > 1 {
			e.progress(fmt.Sprintf("query %d/%d", done, queries))
		}
	}
	if !command.Flags().Changed("sched") {
		if e.farm.config.Sched.Policy = "hff-factor"; len(e.names.fragments) > 0 {
			e.farm.config.Sched.Policy = "hff"
		}
	}
	var inputs []namedPath
	var unreadable error
	if e.launch.Rank == 0 { // the others need not reach the lists
		inputs, unreadable = e.names.resolve(&e.Inputs)
	}
	// A reader that goes away must not end the process before it has cleared up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	var output *queries.Output
	err := e.execute(command, errand{
		inputs: inputs,
		check:  func() error { return e.check(command.ArgsLenAtDash()) },
		run: func(ctx context.Context, c comm.Comm, config farm.Config) (_ *outcome, err error) {
			if unreadable != nil {
				return nil, dismiss(ctx, c, config, badInput(unreadable))
			}
			if output, err = queries.Run(ctx, c, config, e.Request); output == nil {
				return nil, err
			}
			return &outcome{
				record: output.Record, write: output.Write, save: output.Clear,
				dataHash: output.DataHash, size: output.Items, counts: map[string]int64{"commands": int64(output.Commands)},
			}, nil
		},
	})
	if err != nil && output != nil {
		output.Abandon()
	}
	return err
}

func (e *execution) check(wordsBeforeDash int) error {
	kinds := 0
	for _, given := range [][]nameSource{e.names.fragments, e.names.partitions, e.names.data} {
		kinds += min(len(given), 1)
	}
	splits := e.Records != queries.Records{}
	switch {
	case wordsBeforeDash != 0 && len(e.Command.Words) > 0:
		return fmt.Errorf("%q is neither a flag nor after --: put -- before the command, and quotes around a pattern", e.Command.Words[0])
	case kinds != 1:
		return errors.New("give the data in one way: --fragment or --fragment-list, --data with --split, or --partition")
	case splits != (len(e.names.data) > 0):
		return errors.New("--data and --split go together; --fragment takes whole files")
	}
	return e.Command.Check(len(e.names.queries) > 0, splits)
}
