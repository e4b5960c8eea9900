package taskqueue

import "container/heap"

const (
	// batchSeconds makes a request cheap beside its tasks, and keeps the queue's order in force.
	batchSeconds = 0.01
	// A worker gets its next batch early only if this one is shorter than that.
	longBatch = 0.1
	// tasksEachThread lets the threads of a worker end a batch at about the same time.
	tasksEachThread = 4
	largestBatch    = 1 << 16
)

// Take makes a batch for a rank, to which the policy would give size tasks. It drops those that are not wanted.
func (q *Queue[Task]) Take(rank, size int, wanted func(*Task) bool) (tasks []Task, err error) {
	// A task should not wait behind another while a worker could be free for it sooner.
	busy := len(q.inFlight[rank]) > 0
	if busy && (q.waiting < len(q.threads) || !q.speeds.knows(rank) || q.backlog(rank) > longBatch) {
		return nil, nil
	}
	threads, least := q.threads[rank], max(1, q.least)
	if threads > 1 {
		least = max(least, tasksEachThread*threads)
	}
	taken, seconds := batch[Task]{since: q.Clock()}, 0.0
	for size = min(max(size, threads), largestBatch); len(tasks) < size; {
		if q.sizeByTime && len(tasks) >= least && (seconds >= batchSeconds || !q.speeds.knows(rank)) {
			break
		}
		e, err := q.next(rank)
		if err != nil {
			return nil, err
		}
		if e == nil {
			break
		}
		if q.waiting--; wanted(&e.task) {
			tasks, taken.entries = append(tasks, e.task), append(taken.entries, e)
			seconds += q.speeds.expected(rank, e.kind, e.size)
		}
	}
	if len(tasks) > 0 {
		q.inFlight[rank] = append(q.inFlight[rank], taken)
	}
	return tasks, nil
}

// next removes the most urgent task that the rank may have, if there is one.
func (q *Queue[Task]) next(rank int) (*entry[Task], error) {
	own, common := q.pinned[rank].top(), q.open.top()
	// A worker is timed on its first task, wherever that would have been placed.
	placing := q.placer != nil && q.speeds.knows(rank)
	switch {
	case own != nil && (placing || common == nil || own.precedes(common)):
		heap.Pop(q.pinned[rank])
		return own, nil
	case placing:
		return q.placer.next(rank)
	case common == nil:
		q.placer.withdraw()
		common = q.open.top()
	}
	if common != nil {
		heap.Pop(&q.open)
	}
	return common, nil
}

// backlog is the expected time of all that the rank has been given.
func (q *Queue[Task]) backlog(rank int) (seconds float64) {
	for _, f := range q.inFlight[rank] {
		for _, e := range f.entries {
			seconds += q.speeds.expected(rank, e.kind, e.size)
		}
	}
	return seconds
}

// Complete returns the tasks of the rank's oldest batch, and whether each is late. They took the given times each.
// As threads overlap and --slow adds to it, the worker was busy for seconds.
func (q *Queue[Task]) Complete(rank int, times []float64, seconds float64) (tasks []Task, late []bool) {
	entries, sum := q.inFlight[rank][0].entries, 0.0
	if q.inFlight[rank] = q.inFlight[rank][1:]; len(q.inFlight[rank]) == 0 {
		delete(q.inFlight, rank)
	} else {
		q.inFlight[rank][0].since = q.Clock()
	}
	const tick = 1e-9 // This stands in for tasks that are too short to be timed.
	for _, t := range times {
		sum += t + tick
	}
	for i, e := range entries {
		q.speeds.add(rank, e.kind, e.size, seconds*(times[i]+tick)/sum)
		tasks, late = append(tasks, e.task), append(late, q.Clock() > e.due)
	}
	q.placer.invalidate()
	return tasks, late
}

// Requeue puts back the tasks of a rank that was given up.
func (q *Queue[Task]) Requeue(rank int) {
	for _, f := range q.inFlight[rank] {
		for _, e := range f.entries {
			q.put(e)
		}
	}
	delete(q.inFlight, rank)
}
