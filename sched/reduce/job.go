package reduce

import (
	"context"

	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// job is a Reduction as a farm.Job, whose items are the chunks.
type job struct {
	reduction Reduction
	feed      *feed
	chunks    int
	threads   []thread
	passes    int
	folded    int64
	warnings  []string // of all ranks, in the last pass
}

// thread is what one goroutine reuses from chunk to chunk.
type thread struct {
	fold   Fold // nil until its first request of a pass
	object []float64
	total  partial
}

func newJob(reduction Reduction, store *Store, index *index, threads int) *job {
	threads = max(1, threads)
	feed := newFeed(store, index, threads)
	return &job{reduction: reduction, feed: feed, chunks: index.len(), threads: make([]thread, threads)}
}

func (j *job) Plan() farm.Plan {
	return farm.Plan{Done: j.reduction.Pass().Done, Items: j.chunks, Same: j.passes > 0}
}

func (j *job) Prefetch(items sched.Spans) { j.feed.hint(items) }

func (j *job) Work(items sched.Spans) ([]byte, error) {
	threads, pass := j.threads[:min(items.Len(), len(j.threads))], j.reduction.Pass()
	if len(threads) == 0 {
		return nil, nil
	}
	j.feed.begin(items)
	for i := range threads {
		if threads[i].fold == nil {
			threads[i].fold = j.reduction.Folder()
		}
	}
	run := func(_ context.Context, _, i int) error { return j.run(&threads[i], pass) }
	if err := parallel.Try(context.Background(), len(threads), len(threads), run); err != nil {
		return nil, err
	}
	total := &threads[0].total
	for i := 1; i < len(threads); i++ {
		total.merge(j.reduction, &threads[i].total)
	}
	j.folded += int64(total.chunks)
	return total.encode(j.chunks, j.feed.store.warnings()), nil
}

// run folds chunks until the request has no more.
func (j *job) run(t *thread, pass Pass) error {
	defer j.feed.abandon() // After an error or a panic, this stops the other threads too.
	t.total.reset(pass)
	for next := j.feed.next(nil); next != nil; next = j.feed.next(next) {
		if next.err != nil {
			return next.err
		}
		t.object = append(t.object[:0], make([]float64, pass.Sums+pass.Others)...)
		if err := t.fold(t.object, next.chunk, next.data); err != nil {
			return err
		}
		t.total.add(j.reduction, t.object)
	}
	return nil
}

func (j *job) Merge(a, b []byte) ([]byte, error) { return mergeEncoded(j.reduction, a, b, j.chunks) }

func (j *job) Apply(result []byte) error {
	object, warnings, err := decodeWhole(result, j.reduction.Pass(), j.chunks)
	if err != nil {
		return err
	}
	j.passes, j.warnings = j.passes+1, warnings
	j.feed.forget()
	for i := range j.threads {
		j.threads[i].fold = nil
	}
	return j.reduction.Next(object)
}

func (*job) Release(sched.Spans) {}

func (j *job) Counts() map[string]int64 {
	counts := j.feed.store.counts()
	counts["chunks"] = j.folded
	return counts
}
