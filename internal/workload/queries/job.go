package queries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// Outputs that travel in results are sent to every rank, and stay in rank 0's memory and in checkpoints.
const (
	inlineInQuery = 4 << 20
	inlineInJob   = 64 << 20
)

// job is one rank's farm.Job. A round runs one query on all items, and its result is a list of command outputs.
//
// The outputs of an applied round cover every item exactly once, and each spilled one is in the work folder.
// The farm may return while its calls still run, so each call holds busy and gives up when ctx ends.
type job struct {
	manifest
	request Request
	place   farm.Place
	runner  *runner
	round   int
	ctx     context.Context
	busy    sync.RWMutex

	// Only rank 0 uses these.
	checkpoints farm.Checkpoints
	identity    map[string]string
	results     [][]byte
	commands    int
	spilled     bool
}

func (j *job) Plan() farm.Plan {
	left := len(j.Queries) - j.round
	return farm.Plan{Done: left == 0, Items: j.source().items(), Same: j.round > 0, RoundsLeft: left}
}

func (j *job) Merge(a, b []byte) ([]byte, error) { return slices.Concat(a, b), nil }

func (j *job) Release(sched.Spans) {}

// Work serves the policies that do not know of threads, so it cuts the spans to give each thread some.
func (j *job) Work(items sched.Spans) ([]byte, error) {
	var spans sched.Spans
	for size := (items.Len() + j.place.Threads - 1) / j.place.Threads; len(items) > 0; {
		var head sched.Spans
		head, items = items.Cut(size)
		spans = append(spans, head...)
	}
	result, _, err := j.WorkTimed(spans)
	return result, err
}

// WorkTimed starts the commands in the order of the spans, each as soon as a thread is free.
func (j *job) WorkTimed(spans sched.Spans) (result []byte, seconds []float64, err error) {
	if err := j.enter(); err != nil {
		return nil, nil, err
	}
	defer j.busy.RUnlock()
	type task struct {
		input   input
		span    int
		output  commandOutput
		seconds float64
	}
	var tasks []task
	for i, span := range spans {
		for _, in := range j.source().inputs(span) {
			tasks = append(tasks, task{input: in, span: i})
		}
	}
	err = parallel.Try(j.ctx, j.place.Threads, len(tasks), func(ctx context.Context, _, i int) (err error) {
		t, since := &tasks[i], time.Now()
		t.output, err = j.runQuery(ctx, t.input)
		t.seconds = time.Since(since).Seconds()
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	seconds = make([]float64, len(spans))
	for _, t := range tasks {
		result, seconds[t.span] = t.output.append(result), seconds[t.span]+t.seconds
	}
	return result, seconds, nil
}

// runQuery runs the round's query on one input.
func (j *job) runQuery(ctx context.Context, in input) (output commandOutput, err error) {
	if ctx.Err() != nil {
		return output, ctx.Err()
	}
	inlinePerItem := min(inlineInQuery, inlineInJob/len(j.Queries)) / j.source().items()
	stdout := j.Spill.newCollector(inlinePerItem * in.Len())
	defer stdout.discard()
	if err = j.runCommand(ctx, in, stdout); err == nil {
		output, err = stdout.finish(in.Span)
	}
	switch {
	case err == nil:
		return output, nil
	case j.request.Command.mentions("query"):
		return output, fmt.Errorf("query %s on %v: %w", quote(j.Queries[j.round]), in, err)
	}
	return output, fmt.Errorf("%v: %w", in, err)
}

// runCommand passes a whole file by its name, and part of a file as a temporary file or on standard input.
func (j *job) runCommand(ctx context.Context, in input, output io.Writer) error {
	command, query := j.request.Command, j.Queries[j.round]
	if !in.part {
		return j.runner.run(ctx, command.fill(in.path, query), nil, output)
	}
	file, err := openPart(in)
	if err != nil {
		return farm.InputError{Err: err}
	}
	defer file.Close()
	part := io.LimitReader(file, in.size)
	if !command.mentions("fragment") {
		return j.runner.run(ctx, command.fill("", query), part, output)
	}
	folder, err := j.runner.scratchFolder()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }() // If this fails, the watchdog tries again.
	path := filepath.Join(folder, filepath.Base(in.path))
	if err := copyTo(path, part); err != nil {
		return fmt.Errorf("%w; TMPDIR chooses another folder", err)
	}
	return j.runner.run(ctx, command.fill(path, query), nil, output)
}

func openPart(in input) (*os.File, error) {
	info, err := os.Stat(in.path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; every host must see the data under the same name", err)
	case info.Size() < in.offset+in.size:
		return nil, errors.New("the file is shorter than when the job began")
	}
	file, err := os.Open(in.path)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(in.offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func copyTo(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// Apply checks on rank 0 that the query's output is all there, so that a gap shows before more work is done.
func (j *job) Apply(result []byte) error {
	if j.round++; j.place.Rank != 0 {
		return nil
	}
	outputs, err := decodeOutputs(result)
	if err != nil {
		return err
	}
	end := 0
	for _, p := range outputs {
		if p.From != end {
			return errDamaged
		}
		end, j.spilled = p.To, j.spilled || p.spilled()
		if err := j.Spill.check(p); err != nil {
			const advice = "a checkpoint needs the work folder that it was made with"
			return farm.InputError{Err: fmt.Errorf("output of query %d is missing (%w): %s", j.round, err, advice)}
		}
	}
	if end != j.source().items() {
		return errDamaged
	}
	j.results, j.commands = append(j.results, result), j.commands+len(outputs)
	return nil
}
