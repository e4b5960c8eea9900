package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/etc"
	"github.com/gridboost/gridboost/sched/farm"
)

// workload is what select and the subcommands of run have in common: a job on the farm that makes no model.
type workload struct {
	farmCommand
	resultFlags
	quiet time.Duration // is how long the next line of progress has to wait
}

func (p *process) newWorkload() workload { return workload{farmCommand: farmCommand{process: p}} }

// register adds the common flags, after the command's own. The item is what the workload schedules.
func (w *workload) register(command *cobra.Command, item string) {
	flags := command.Flags()
	addOut(flags, &w.out)
	addReport(flags, &w.report)
	w.farm.register(flags, item)
}

// registerTasks is register for a workload that is a queue of tasks.
func (w *workload) registerTasks(command *cobra.Command) {
	addChoice(command.Flags(), &w.farm.config.Placement, "place", "",
		"instead of giving tasks to whoever asks, map them from measured times by a `heuristic`", etc.Heuristics()...)
	w.register(command, "task")
}

// jobFunc runs on every rank, and returns an outcome on rank 0. Bad data is a farm.InputError.
type jobFunc func(ctx context.Context, c comm.Comm, config farm.Config) (*outcome, error)

// execute runs the job and saves its outcome, unless the workload has found a mistake in its own flags.
// The workload has listed its inputs, and its outputs other than --out and --report.
func (w *workload) execute(command *cobra.Command, mistake error, job jobFunc) error {
	w.outputs = append([]namedPath{w.path(), {"--report", w.report}}, w.outputs...)
	config, err := w.configure(command.Flags(), w.out)
	if err := cmp.Or(err, mistake); err != nil {
		return badInput(err)
	}
	return w.onFarm(command.Context(), &w.farm, func(ctx context.Context, c comm.Comm) error {
		if c.Rank() == 0 {
			if err := w.checkFiles(); err != nil {
				return failJob(ctx, c, config, err)
			}
		}
		o, err := job(ctx, c, config)
		if w.clear(); err != nil || c.Rank() != 0 {
			return w.reportStop(err, c, command.Name())
		}
		return w.save(command.Name(), o, c)
	})
}

// failJob is for rank 0. It ends a job that the other ranks have begun, and returns the cause.
func failJob(ctx context.Context, c comm.Comm, config farm.Config, cause error) error {
	_, err := farm.Run(ctx, c, config, farm.App{Load: func([]farm.Place) ([][]byte, error) { return nil, cause }})
	return err
}

// progress shows a line: often on a terminal, and ever more rarely in a log.
func (w *workload) progress(line string) {
	const often, rarely = 100 * time.Millisecond, 10 * time.Second
	if time.Since(w.shown) < w.quiet {
		return
	}
	w.show(line)
	if w.quiet = min(max(2*w.quiet, often), rarely); w.terminal {
		w.quiet = often
	}
}

// outcome is what a workload has produced.
type outcome struct {
	record *farm.Record
	// write writes the result, for --out or standard output.
	write func(io.Writer) error
	// file is set instead of write if it holds the result already. It may be moved, and fail explains why it was not.
	file string
	fail func(error) error
	// save, if set, runs after the result is written. It writes other files and clears up.
	save func() error
	// dataHash and size identify the problem in the run's record, and counts are the workload's own figures.
	dataHash string
	size     int
	counts   map[string]int64
}

func (w *workload) save(name string, o *outcome, c comm.Comm) error {
	hash := sha256.New()
	err := w.deliver(o, hash)
	if err != nil && o.fail != nil {
		return o.fail(err)
	}
	// The record takes the earlier rounds' times from the checkpoint, which o.save may remove.
	run := w.newRecord(o.record, c, [sha256.Size]byte(hash.Sum(nil)))
	if err == nil && o.save != nil {
		err = o.save()
	}
	if err != nil || w.report == "" {
		return err
	}
	run.Wall = time.Since(w.began).Seconds()
	run.Workload, run.Stop, run.Counts = name, "done", o.counts
	run.DataHash, run.Examples, run.Threads = o.dataHash, o.size, o.record.Workers[0].Threads
	return run.Write(w.report)
}

// deliver writes the result to --out, and to hash if there is a --report.
func (w *workload) deliver(o *outcome, hash io.Writer) error {
	if o.file == "" {
		return w.write(w.out, func(out io.Writer) error {
			if w.report != "" {
				out = io.MultiWriter(out, hash)
			}
			return o.write(out)
		})
	}
	if w.report != "" {
		if err := copyFile(hash, o.file); err != nil {
			return err
		}
	}
	if w.out == "" {
		return copyFile(w.stdout, o.file)
	}
	return safefile.Move(o.file, w.out)
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
