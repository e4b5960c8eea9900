package queries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// Outputs that travel in results are sent to every rank, and stay in rank 0's memory and in checkpoints.
const (
	inlineInQuery = 4 << 20
	inlineInJob   = 64 << 20
)

// job is a farm.Job whose result is a list of pieces.
type job struct {
	session *session
	place   farm.Place
	runner  *runner
	spool   spool
	source  source
	queries []string
	items   int
	inline  int // the bytes of output for each item that may travel in a result
	round   int

	// On rank 0 only.
	results  [][]byte
	commands int
	spooled  bool
}

func newJob(s *session, m manifest, place farm.Place) *job {
	items := m.source().items()
	return &job{
		session: s, place: place, runner: newRunner(s.Command.Success, s.Stderr),
		spool: m.Spool, source: m.source(), queries: m.Queries, items: items,
		inline: min(inlineInQuery, inlineInJob/len(m.Queries)) / items,
	}
}

func (j *job) Plan() farm.Plan {
	left := len(j.queries) - j.round
	return farm.Plan{Done: left == 0, Items: j.items, Same: j.round > 0, RoundsLeft: left}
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
	if err := j.session.enter(); err != nil {
		return nil, nil, err
	}
	defer j.session.busy.RUnlock()
	type task struct {
		span    int
		output  piece
		seconds float64
	}
	var tasks []*task
	threads, ctx := errgroup.WithContext(j.session.ctx)
	threads.SetLimit(j.place.Threads)
	for i, span := range spans {
		for _, in := range j.source.inputs(span) {
			t := &task{span: i}
			tasks = append(tasks, t)
			threads.Go(func() (err error) {
				since := time.Now()
				t.output, err = j.answer(ctx, in)
				t.seconds = time.Since(since).Seconds()
				return err
			})
		}
	}
	if err := threads.Wait(); err != nil {
		return nil, nil, err
	}
	seconds = make([]float64, len(spans))
	for _, t := range tasks {
		result, seconds[t.span] = t.output.append(result), seconds[t.span]+t.seconds
	}
	return result, seconds, nil
}

// answer runs the round's query on one input.
func (j *job) answer(ctx context.Context, in input) (piece, error) {
	if ctx.Err() != nil {
		return piece{}, ctx.Err()
	}
	output := j.spool.collect(j.inline * in.Len())
	defer output.discard()
	err := j.feed(ctx, in, output)
	if err == nil {
		var p piece
		if p, err = output.finish(in.Span); err == nil {
			return p, nil
		}
	}
	if j.session.Command.mentions("query") {
		return piece{}, fmt.Errorf("query %s on %v: %w", quote(j.queries[j.round]), in, err)
	}
	return piece{}, fmt.Errorf("%v: %w", in, err)
}

// feed gives the command a whole file by its name, and part of one as a temporary file or as its standard input.
func (j *job) feed(ctx context.Context, in input, output io.Writer) error {
	command, query := j.session.Command, j.queries[j.round]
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
	defer func() { _ = os.RemoveAll(folder) }() // the guard tries again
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
	pieces, err := decodePieces(result)
	if err != nil {
		return err
	}
	end := 0
	for _, p := range pieces {
		if p.From != end {
			return errDamaged
		}
		if end = p.To; p.spooled() {
			if err := j.spool.holds(p); err != nil {
				return farm.InputError{Err: fmt.Errorf("output of query %d is missing (%w): a checkpoint needs the work folder that it was made with", j.round, err)}
			}
			j.spooled = true
		}
	}
	if end != j.items {
		return errDamaged
	}
	j.results, j.commands = append(j.results, result), j.commands+len(pieces)
	return nil
}
