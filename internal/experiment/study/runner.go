package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/sched/farm"
)

// Runner runs the points of a study that are not done.
type Runner struct {
	*Study
	Launcher Launcher
	// Wait is whether to stay until queued jobs have ended.
	Wait     bool
	Progress io.Writer

	// Failed lists the points that ended without a record, and Queued those whose jobs have yet to end.
	Failed []Point
	Queued []Job

	models       record.Models
	ended, total int
}

// DryRun prints the commands for the points that are not done.
func (r *Runner) DryRun(w io.Writer, points []Point) {
	for _, p := range points {
		if !r.Done(p) {
			fmt.Fprintln(w, quoted(r.Launcher.line(r.Study, p)))
		}
	}
}

// Run goes on after a point that fails, but not after a record that cannot be read or has another model,
// which is a farm.InputError.
func (r *Runner) Run(ctx context.Context, points []Point) (err error) {
	r.models.BySize = r.Weak()
	runs, _, err := r.Runs()
	if err == nil {
		err = r.models.Add(runs...)
	}
	if err != nil {
		return farm.InputError{Err: err}
	}
	missing := slices.DeleteFunc(slices.Clone(points), r.Done)
	if r.Queued, err = r.stillQueued(ctx, r.jobsOf(missing)); err != nil {
		return fmt.Errorf("nothing was started, as earlier jobs may still be queued: %w", err)
	}
	missing = slices.DeleteFunc(missing, func(p Point) bool {
		return r.Done(p) || slices.ContainsFunc(r.Queued, func(j Job) bool { return j.Point == p })
	})
	r.total = len(missing) + len(r.Queued)
	fmt.Fprintf(r.Progress, "points: %d done, %d queued, %d to start\n",
		len(points)-r.total, len(r.Queued), len(missing))
	for _, p := range missing {
		if err := r.start(ctx, p); err != nil {
			return err
		}
	}
	if !r.Wait {
		return nil
	}
	return r.await(ctx)
}

func (r *Runner) start(ctx context.Context, p Point) error {
	if err := errors.Join(context.Cause(ctx), os.MkdirAll(r.path(p, ""), 0o777)); err != nil {
		return err
	}
	log, err := os.OpenFile(r.path(p, logName), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer log.Close()
	line := r.Launcher.line(r.Study, p)
	fmt.Fprintf(log, "%s%s\n", attemptMark, quoted(redacted(line)))
	if r.Launcher.queues() && !r.local(p) {
		return r.submit(ctx, p, line, log)
	}
	run := r.command(ctx, line)
	run.Stdout, run.Stderr = log, log
	if err := run.Run(); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil && r.local(p) {
		fmt.Fprintln(log, err)
	} else if err != nil {
		fmt.Fprintf(log, "mpirun.sh: %v\n", err)
	}
	return r.collect(p)
}

// collect reports a point that has ended, and checks its model against the others.
func (r *Runner) collect(p Point) error {
	r.ended++
	if !r.Done(p) {
		r.Failed = append(r.Failed, p)
		fmt.Fprintf(r.Progress, "[%d/%d] %s failed: %s\n        see %s\n",
			r.ended, r.total, p.Name(), r.cause(p), r.path(p, logName))
		return nil
	}
	run, err := r.record(p)
	if err == nil {
		err = r.models.Add(run)
	}
	if err != nil {
		return farm.InputError{Err: err}
	}
	seconds := fmt.Sprintf("%.2f s", run.Wall)
	if run.Simulated {
		seconds = fmt.Sprintf("%.3f simulated s", run.Wall)
	}
	fmt.Fprintf(r.Progress, "[%d/%d] %s %s\n", r.ended, r.total, p.Name(), seconds)
	if most := mostOnAHost(run.Run); p.RanksPerNode > 0 && most > p.RanksPerNode {
		fmt.Fprintf(r.Progress, "warning: %s had %d ranks on one host: give the launcher more hosts\n", p.Name(), most)
	}
	return nil
}

// mostOnAHost is needed as MPICH's launcher goes round its hosts again when they are too few.
func mostOnAHost(run *record.Run) (most int) {
	ranks := map[string]int{run.Master.Host: 1}
	for _, w := range run.Workers {
		if w.Rank != 0 {
			ranks[w.Host]++
		}
		most = max(most, ranks[w.Host])
	}
	return most
}

// attemptMark starts the line that opens each attempt in a log.
const attemptMark = "$ "

// cause is gridboost's own message in the latest attempt, or else the first line with words in it.
func (r *Runner) cause(p Point) string {
	log, _ := os.ReadFile(r.path(p, logName)) // the caller names the file
	cause := ""
	for line := range strings.Lines(string(log)) {
		if strings.HasPrefix(line, attemptMark) {
			cause = ""
		} else if strings.HasPrefix(line, "gridboost:") || cause == "" {
			cause = strings.Trim(line, "-= \r\n")
		}
	}
	return cmp.Or(cause, "it left no record and no message")
}
