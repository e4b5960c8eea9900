package study

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// Job is a point that has been submitted to a batch system.
type Job struct {
	Point
	Launcher, ID string
}

var jobID = regexp.MustCompile(`^\d\S*$`)

func (r *Runner) submit(ctx context.Context, p Point, line []string, log io.Writer) error {
	// A submission is never cut short, or a job could be queued without our knowing it.
	submit := r.command(context.WithoutCancel(ctx), line)
	submit.Stderr = log
	answer, err := submit.Output()
	id := strings.TrimSpace(string(answer))
	if err == nil && !jobID.MatchString(id) {
		return fmt.Errorf("%s.sh printed %q instead of a job's number: look in the queue before you try again",
			r.Launcher.Name, id)
	} else if err != nil {
		fmt.Fprintf(log, "%s.sh: %v\n", r.Launcher.Name, err)
		return r.collect(p)
	}
	r.Queued = append(r.Queued, Job{p, r.Launcher.Name, id})
	fmt.Fprintf(r.Progress, "%s is job %s\n", p.Name(), id)
	return safefile.WriteBytes(r.path(p, jobName), []byte(r.Launcher.Name+" "+id+"\n"))
}

// jobsOf returns the latest job of each point that ever had one.
func (r *Runner) jobsOf(points []Point) (jobs []Job) {
	for _, p := range points {
		text, _ := os.ReadFile(r.path(p, jobName)) // most points have none
		if words := strings.Fields(string(text)); len(words) == 2 && scriptsOf[words[0]] != nil {
			jobs = append(jobs, Job{p, words[0], words[1]})
		}
	}
	return jobs
}

// stillQueued asks each batch system once which of the jobs wait or run.
func (r *Runner) stillQueued(ctx context.Context, jobs []Job) (queued []Job, err error) {
	listed := map[string][]string{}
	for _, job := range jobs {
		if _, asked := listed[job.Launcher]; !asked {
			var stderr strings.Builder
			list := r.command(ctx, script(r.Study, job.Launcher, "jobs"))
			list.Stderr = &stderr
			answer, err := list.Output()
			if err != nil {
				return nil, fmt.Errorf("%s cannot list the jobs (%w): %s",
					list.Args[1], err, strings.Join(strings.Fields(stderr.String()), " "))
			}
			listed[job.Launcher] = strings.Fields(string(answer))
		}
		if slices.Contains(listed[job.Launcher], job.ID) {
			queued = append(queued, job)
		}
	}
	return queued, nil
}

// await polls less and less often, to spare the batch system.
func (r *Runner) await(ctx context.Context) error {
	const longestPause, maxFailures = 30 * time.Second, 20
	var unlisted []Job
	for pause, failures := 250*time.Millisecond, 0; len(r.Queued) > 0; pause = min(pause*5/4, longestPause) {
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w; the jobs stay queued", context.Cause(ctx))
		case <-time.After(pause):
		}
		queued, err := r.stillQueued(ctx, r.Queued)
		if err != nil {
			if failures++; failures == maxFailures {
				return err
			}
			continue
		}
		gone := slices.DeleteFunc(slices.Clone(r.Queued), func(j Job) bool { return slices.Contains(queued, j) })
		for _, job := range gone {
			// A record can be slow to show on a shared file system, so a job gets one more look.
			if !r.Done(job.Point) && !slices.Contains(unlisted, job) {
				queued = append(queued, job)
			} else if err := r.collect(job.Point); err != nil {
				return err
			}
		}
		r.Queued, unlisted, failures = queued, gone, 0
	}
	return nil
}
