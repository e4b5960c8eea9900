package taskqueue

import (
	"container/heap"
	"math"
	"slices"
	"time"

	"github.com/gridboost/gridboost/sched/etc"
)

const (
	// mostPlaced is how many of the most urgent tasks are mapped at a time.
	mostPlaced   = 256
	placerBudget = 5 * time.Millisecond
	// A plan stands for this many times as long as it took to make, unless it has run out.
	planLife = 10
)

// placer maps waiting tasks to workers with a heuristic of package etc, and maps them again as
// times are measured. A nil placer has nothing to do.
type placer[Task any] struct {
	heuristic string
	queue     *Queue[Task]

	// plan has each rank's tasks in order. No list is empty.
	plan  map[int][]*entry[Task]
	stale bool
	// stands is the time on the queue's clock before which even a stale plan is kept.
	stands float64
}

// invalidate says that the plan may no longer be the best.
func (p *placer[Task]) invalidate() {
	if p != nil {
		p.stale = true
	}
}

func (p *placer[Task]) placed() (entries []*entry[Task]) {
	if p != nil {
		for _, list := range p.plan {
			entries = append(entries, list...)
		}
	}
	return entries
}

func (p *placer[Task]) forget() {
	if p != nil {
		p.plan = nil
	}
}

// withdraw puts the placed tasks back among the open ones.
func (p *placer[Task]) withdraw() {
	for _, e := range p.placed() {
		heap.Push(&p.queue.open, e)
	}
	p.forget()
}

// next removes the rank's next task from the plan, if it has one.
func (p *placer[Task]) next(rank int) (*entry[Task], error) {
	if len(p.plan) == 0 || p.stale && p.queue.Clock() >= p.stands {
		if err := p.replan(); err != nil {
			return nil, err
		}
	}
	list := p.plan[rank]
	if len(list) == 0 {
		return nil, nil
	}
	if p.plan[rank] = list[1:]; len(list) == 1 {
		delete(p.plan, rank)
	}
	return list[0], nil
}

func (p *placer[Task]) replan() error {
	q := p.queue
	if p.withdraw(); len(q.open) == 0 {
		return nil
	}
	now := q.Clock()
	ranks := slices.DeleteFunc(q.Workers(), func(rank int) bool { return !q.speeds.knows(rank) })
	entries := p.mostUrgent(len(ranks))
	schedule, err := etc.Map(p.heuristic, p.problem(entries, ranks, now), etc.Options{Budget: placerBudget})
	if err != nil {
		return err
	}
	p.plan = map[int][]*entry[Task]{}
	for _, task := range schedule.Order {
		rank := ranks[schedule.Assignment[task]]
		p.plan[rank] = append(p.plan[rank], entries[task])
	}
	p.stale, p.stands = false, now+planLife*(q.Clock()-now)
	return nil
}

// mostUrgent removes the tasks to be mapped. The heuristics know nothing of priorities, so lower
// ones come in only as far as the workers would else run short.
func (p *placer[Task]) mostUrgent(workers int) (entries []*entry[Task]) {
	open := &p.queue.open
	for first := open.top(); len(*open) > 0; {
		if len(entries) >= 2*workers && (len(entries) >= mostPlaced || open.top().priority < first.priority) {
			break
		}
		entries = append(entries, heap.Pop(open).(*entry[Task]))
	}
	return entries
}

// problem states the entries as an ETC matrix, with times counted from now.
func (p *placer[Task]) problem(entries []*entry[Task], ranks []int, now float64) (problem etc.Problem) {
	q := p.queue
	for _, rank := range ranks {
		ready := q.backlog(rank)
		if batches := q.inFlight[rank]; len(batches) > 0 {
			// A worker that is overdue is taken to need as long again.
			ready = math.Abs(ready - (now - batches[0].since))
		}
		problem.Ready = append(problem.Ready, ready)
	}
	for _, e := range entries {
		times := make([]float64, len(ranks))
		for i, rank := range ranks {
			times[i] = q.speeds.expected(rank, e.kind, e.size)
		}
		problem.Times, problem.Deadlines = append(problem.Times, times), append(problem.Deadlines, max(0, e.due-now))
	}
	if math.IsInf(slices.Min(problem.Deadlines), 1) {
		problem.Deadlines = nil
	}
	return problem
}
