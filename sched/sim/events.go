package sim

import "github.com/gridboost/gridboost/sched/internal/protocol"

// event is the arrival of a message at a rank or, if message is nil, the end of the rank's work.
type event struct {
	time      float64
	order     int32 // The order breaks ties, so that each link is first in, first out.
	to, from  int32
	broadcast bool
	message   *protocol.Message
}

func (e *event) before(other *event) bool {
	return e.time < other.time || e.time == other.time && e.order < other.order
}

// eventQueue is a heap with the earliest event on top. container/heap would allocate for each event.
type eventQueue struct {
	events []event
	added  int32
}

func (q *eventQueue) push(e event) {
	e.order = q.added
	q.added++
	q.events = append(q.events, e)
	at := len(q.events) - 1
	for ; at > 0 && e.before(&q.events[(at-1)/2]); at = (at - 1) / 2 {
		q.events[at] = q.events[(at-1)/2]
	}
	q.events[at] = e
}

func (q *eventQueue) pop() event {
	size := len(q.events) - 1
	first, last := q.events[0], q.events[size]
	at := 0
	for child := 1; child < size; at, child = child, 2*child+1 {
		if child+1 < size && q.events[child+1].before(&q.events[child]) {
			child++
		}
		if !q.events[child].before(&last) {
			break
		}
		q.events[at] = q.events[child]
	}
	q.events[at] = last
	q.events = q.events[:size]
	return first
}
