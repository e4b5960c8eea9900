package virtual

import (
	"container/heap"
	"errors"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// Epoch is the time at which every rank's clock is zero. The deadlines of Recv count from it.
var Epoch = time.Unix(0, 0)

// napOverrun is how much longer than asked a nap takes: Linux's timer slack, and waking up.
const napOverrun = 60e-6

var errAborted = errors.New("the virtual job was aborted")

// Rank is one rank's comm.Comm. Messages share the sender's bytes.
type Rank struct {
	Machine
	world  *world
	number int
	// clock is the rank's virtual time, of which it has been busy for some.
	clock, busy float64
	// inbox is in the order of arrival.
	inbox   []envelope
	aborted bool
	// relayedUntil is when the rank has passed on the latest broadcast.
	relayedUntil float64

	// A rank that waits is in the world's heap at index, until wake.
	wait   wait
	wake   float64
	index  int
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
}

type envelope struct {
	comm.Message
	arrival float64
}

// wait is a call of Recv, with its times in virtual seconds.
type wait struct {
	from                      int
	tag                       comm.Tag
	spinsUntil, nap, deadline float64
}

func (w wait) matches(e envelope) bool {
	return (w.from == comm.AnyRank || w.from == e.From) && (w.tag == comm.AnyTag || w.tag == e.Tag)
}

// notices returns the time at which the waiting rank sees a message: at once while it spins, or else after a nap.
func (w wait) notices(arrival float64) float64 {
	if arrival > w.spinsUntil {
		arrival = w.spinsUntil + w.nap*math.Ceil((arrival-w.spinsUntil)/w.nap)
	}
	return min(arrival, w.deadline)
}

// Rank implements comm.Comm.
func (r *Rank) Rank() int { return r.number }

// Size implements comm.Comm.
func (r *Rank) Size() int { return len(r.world.ranks) }

// Wake implements comm.Comm. It has nothing to do, as no rank ever waits in real time.
func (*Rank) Wake() {}

// Abort implements comm.Comm.
func (r *Rank) Abort(int) {
	for _, other := range r.world.ranks {
		other.aborted = true
	}
}

// Host describes the rank's machine, which has one processor and as much memory as the real one.
func (r *Rank) Host() host.Info {
	name := "virtual" + strconv.Itoa(r.number)
	if r.Site != "" {
		name += "." + r.Site
	}
	return host.Info{Name: name, CPUs: []int{0}, Memory: r.world.host.Memory}
}

// Now is the rank's virtual time in seconds.
func (r *Rank) Now() float64 {
	r.Charge(r.world.stopwatch.lap() / r.Speed)
	return r.clock
}

// Busy is the time that the rank has been charged.
func (r *Rank) Busy() float64 { return r.busy }

// Charge adds seconds of work to the rank's clock.
func (r *Rank) Charge(seconds float64) {
	r.clock += seconds
	r.busy += seconds
}

// Send implements comm.Comm.
func (r *Rank) Send(to int, tag comm.Tag, data []byte) error {
	r.Now()
	defer r.world.stopwatch.restart()
	r.Charge(r.world.sendSeconds(data))
	r.deliver(r.world.ranks[to], r.clock, comm.Message{From: r.number, Tag: tag, Data: data})
	return nil
}

func (w *world) sendSeconds(data []byte) float64 {
	if w.Bandwidth == 0 {
		return w.Message
	}
	return w.Message + float64(len(data))/w.Bandwidth
}

// Bcast implements comm.Comm, with the binomial tree that MPI libraries use.
func (r *Rank) Bcast(data []byte) error {
	start := r.Now()
	defer r.world.stopwatch.restart()
	r.Charge(r.relay(start, 1<<bits.Len(uint(r.Size()-1)), data) - start)
	return nil
}

// relay passes a broadcast on to the ranks up to reach further on, and returns when it is through with that.
func (r *Rank) relay(now float64, reach int, data []byte) float64 {
	now = max(now, r.relayedUntil)
	for step := reach / 2; step > 0; step /= 2 {
		if r.number+step < r.Size() {
			to := r.world.ranks[r.number+step]
			now += r.world.sendSeconds(data)
			to.relay(r.deliver(to, now, comm.Message{Tag: comm.Broadcast, Data: data})+r.world.Message, step, data)
		}
	}
	r.relayedUntil = now
	return now
}

func (r *Rank) deliver(to *Rank, sent float64, m comm.Message) (arrival float64) {
	e, at := envelope{m, sent + r.world.Latency(r.Site, to.Site)}, len(to.inbox)
	for at > 0 && to.inbox[at-1].arrival > e.arrival {
		at--
	}
	to.inbox = slices.Insert(to.inbox, at, e)
	if wake := max(to.clock, to.wait.notices(e.arrival)); to.index >= 0 && to.wait.matches(e) && wake < to.wake {
		to.wake = wake
		heap.Fix(&r.world.waiting, to.index)
	}
	return e.arrival
}

// Recv implements comm.Comm.
func (r *Rank) Recv(from int, tag comm.Tag, w comm.Wait) (comm.Message, error) {
	now := r.Now()
	defer r.world.stopwatch.restart()
	r.wait = wait{from, tag, now + w.Spin.Seconds(), max(w.Nap.Seconds(), 0) + napOverrun, math.Inf(1)}
	if w.Nap <= 0 {
		r.wait.nap += time.Millisecond.Seconds()
	}
	if !w.Deadline.IsZero() {
		r.wait.deadline = max(now, w.Deadline.Sub(Epoch).Seconds()+1e-9)
	}
	r.wake = r.wait.deadline
	if first := slices.IndexFunc(r.inbox, r.wait.matches); first >= 0 {
		r.wake = max(now, r.wait.notices(r.inbox[first].arrival))
	}
	if others := r.world.waiting; len(others) > 0 && r.wake >= others[0].wake+r.world.LeastLatency {
		heap.Push(&r.world.waiting, r)
		r.aborted = !r.yield(struct{}{}) || r.aborted
	}
	if r.aborted || math.IsInf(r.wake, 1) {
		return comm.Message{}, errAborted
	}
	r.clock = r.wake
	first := slices.IndexFunc(r.inbox, r.wait.matches)
	arrived := first >= 0 && r.inbox[first].arrival <= r.clock
	if r.Charge(r.world.Message); !arrived {
		return comm.Message{}, comm.ErrDeadline
	}
	m := r.inbox[first].Message
	r.inbox = slices.Delete(r.inbox, first, first+1)
	return m, nil
}
