package sim

import "github.com/gridboost/gridboost/sched/internal/protocol"

// event is a message that reaches a rank, or without one the end of the rank's work.
type event struct {
	time      float64
	order     int32 // breaks ties, which keeps each link a queue
	to, from  int32
	broadcast bool
	message   *protocol.Message
}

func (e *event) before(other *event) bool {
	return e.time < other.time || e.time == other.time && e.order < other.order
}

// agenda is a heap of events. container/heap would allocate for each.
type agenda struct {
	events []event
	added  int32
}

func (a *agenda) add(e event) {
	e.order = a.added
	a.added++
	a.events = append(a.events, e)
	at := len(a.events) - 1
	for ; at > 0 && e.before(&a.events[(at-1)/2]); at = (at - 1) / 2 {
		a.events[at] = a.events[(at-1)/2]
	}
	a.events[at] = e
}

func (a *agenda) next() event {
	size := len(a.events) - 1
	first, last := a.events[0], a.events[size]
	at := 0
	for child := 1; child < size; at, child = child, 2*child+1 {
		if child+1 < size && a.events[child+1].before(&a.events[child]) {
			child++
		}
		if !a.events[child].before(&last) {
			break
		}
		a.events[at] = a.events[child]
	}
	a.events[at] = last
	a.events = a.events[:size]
	return first
}
