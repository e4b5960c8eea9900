package taskqueue

import (
	"cmp"
	"container/heap"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gridboost/gridboost/sched"
)

// Terms are those of package farm, which explains them.
type Terms struct {
	Priority float64
	Deadline time.Duration
	Size     float64
	Kind     string
}

// Queue holds the tasks on rank 0. Each unfinished task is in exactly one of open, pinned, the placer's
// plan and inFlight, and waiting counts those in the first three.
type Queue[Task any] struct {
	// open is for any worker. The two maps are by rank.
	open     taskHeap[Task]
	pinned   map[int]*taskHeap[Task]
	inFlight map[int][]batch[Task]
	waiting  int
	added    uint64
	stopped  bool

	// threads has an entry for each rank in the pool.
	threads map[int]int
	// sizeByTime says that a batch ends when it is long enough, even if the policy would allow more.
	sizeByTime bool
	least      int
	speeds     speeds
	// placer is nil if tasks go to whoever asks.
	placer *placer[Task]

	began time.Time
	// before is the seconds that the job ran before it was resumed.
	before float64
}

// entry is a task with its terms.
type entry[Task any] struct {
	task                Task
	priority, due, size float64
	kind                string
	rank                int
	serial              uint64
}

// AnyWorker is the rank of a task that any worker may take.
const AnyWorker = -1

// batch is tasks that travel together.
type batch[Task any] struct {
	entries []*entry[Task]
	since   float64
}

// NewQueue returns an empty queue. Placement names a heuristic of package etc, or is empty.
func NewQueue[Task any](config sched.Config, placement string) *Queue[Task] {
	q := &Queue[Task]{
		pinned: map[int]*taskHeap[Task]{}, inFlight: map[int][]batch[Task]{}, threads: map[int]int{},
		sizeByTime: cmp.Or(config.Policy, "auto") == "auto", least: config.Chunk, speeds: speeds{},
	}
	if placement != "" {
		q.placer = &placer[Task]{heuristic: placement, queue: q}
	}
	return q
}

// Add adds a task for a rank. If that one rests or is lost, any other may take it.
func (q *Queue[Task]) Add(rank int, task Task, terms Terms) {
	e := &entry[Task]{task, terms.Priority, math.Inf(1), 1, terms.Kind, rank, q.added}
	if terms.Deadline != 0 {
		e.due = q.Clock() + terms.Deadline.Seconds()
	}
	if terms.Size > 0 && !math.IsInf(terms.Size, 1) {
		e.size = terms.Size
	}
	q.added++
	q.put(e)
}

// Stop ends the job. Tasks that wait are dropped, and results that are still to come are ignored.
func (q *Queue[Task]) Stop() { q.stopped = true }

// Waiting is the number of tasks that no worker has yet.
func (q *Queue[Task]) Waiting() int {
	if q.stopped {
		return 0
	}
	return q.waiting
}

// Workers lists the ranks that take tasks at present, in ascending order.
func (q *Queue[Task]) Workers() []int { return slices.Sorted(maps.Keys(q.threads)) }

func (q *Queue[Task]) put(e *entry[Task]) {
	q.waiting++
	if q.placer.invalidate(); q.threads[e.rank] == 0 {
		heap.Push(&q.open, e)
		return
	}
	if q.pinned[e.rank] == nil {
		q.pinned[e.rank] = new(taskHeap[Task])
	}
	heap.Push(q.pinned[e.rank], e)
}

// Clock is the time for which tasks have been handed out, in seconds.
func (q *Queue[Task]) Clock() float64 {
	if q.began.IsZero() {
		return q.before
	}
	return q.before + time.Since(q.began).Seconds()
}

// Stopped reports whether Stop was called.
func (q *Queue[Task]) Stopped() bool { return q.stopped }

// Exhausted reports whether the job is over.
func (q *Queue[Task]) Exhausted() bool { return q.stopped || q.waiting == 0 && len(q.inFlight) == 0 }

// Expect adds a worker to the pool for the time before the job begins.
func (q *Queue[Task]) Expect(rank, threads int) { q.threads[rank] = threads }

// SetWorkers names the pool, with ranks as IDs. Its first call starts the clock.
func (q *Queue[Task]) SetWorkers(workers []sched.Worker) {
	if q.began.IsZero() {
		q.began = time.Now()
	}
	threads := map[int]int{}
	for _, w := range workers {
		threads[w.ID] = max(1, int(w.Weight))
	}
	if !maps.Equal(threads, q.threads) {
		q.threads = threads
		q.refill(q.queued())
	}
}

// queued lists the tasks that wait, in no order.
func (q *Queue[Task]) queued() []*entry[Task] {
	entries := slices.Concat(q.open, q.placer.placed())
	for _, pinned := range q.pinned {
		entries = append(entries, *pinned...)
	}
	return entries
}

func (q *Queue[Task]) refill(entries []*entry[Task]) {
	q.open, q.waiting = nil, 0
	clear(q.pinned)
	q.placer.forget()
	for _, e := range entries {
		q.put(e)
	}
}

// unfinished lists the tasks that wait or are with a worker, oldest first.
func (q *Queue[Task]) unfinished() []*entry[Task] {
	if q.stopped {
		return nil
	}
	entries := q.queued()
	for _, batches := range q.inFlight {
		for _, b := range batches {
			entries = append(entries, b.entries...)
		}
	}
	slices.SortFunc(entries, func(a, b *entry[Task]) int { return cmp.Compare(a.serial, b.serial) })
	return entries
}

// Tasks is unfinished without the terms, which may depend on the ranks.
func (q *Queue[Task]) Tasks() (tasks []Task) {
	for _, e := range q.unfinished() {
		tasks = append(tasks, e.task)
	}
	return tasks
}

// taskHeap has the most urgent task on top.
type taskHeap[Task any] []*entry[Task]

func (e *entry[Task]) precedes(other *entry[Task]) bool {
	byPriority, byDeadline := cmp.Compare(other.priority, e.priority), cmp.Compare(e.due, other.due)
	return cmp.Or(byPriority, byDeadline, cmp.Compare(e.serial, other.serial)) < 0
}

func (u taskHeap[Task]) Len() int           { return len(u) }
func (u taskHeap[Task]) Less(i, j int) bool { return u[i].precedes(u[j]) }
func (u taskHeap[Task]) Swap(i, j int)      { u[i], u[j] = u[j], u[i] }
func (u *taskHeap[Task]) Push(e any)        { *u = append(*u, e.(*entry[Task])) }

func (u *taskHeap[Task]) Pop() any {
	last := len(*u) - 1
	e := (*u)[last]
	(*u)[last], *u = nil, (*u)[:last]
	return e
}

func (u *taskHeap[Task]) top() *entry[Task] {
	if u == nil || len(*u) == 0 {
		return nil
	}
	return (*u)[0]
}
