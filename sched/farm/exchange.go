package farm

import (
	"sync"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// exchange connects a BoundSharer's Work to the state machines.
//
// Work that runs inline passes the rank's messages itself. Work in the background leaves its offer here for
// the driver's goroutine, and finds the bound here.
type exchange struct {
	on, inline bool
	// offered says that this chunk has made its first offer, and expects that a bound may follow.
	offered, expects bool
	polledAt         float64
	// seconds is all the time that inline Work has spent here, and err what has gone wrong meanwhile.
	seconds float64
	err     error

	mutex        sync.Mutex
	offer, bound []byte
}

func (x *exchange) begin(inline bool, now float64) {
	x.inline, x.offered, x.expects, x.offer, x.bound, x.polledAt = inline, false, false, nil, nil, now
}

// end drops an offer that was not passed on. In a later round it could rule out the winner.
func (x *exchange) end() { x.offer = nil }

const (
	// A look at the messages costs about a microsecond, so they are at least this far apart.
	shortestPoll = 20e-6
	// longestPoll is for a worker that expects nothing but heartbeats.
	longestPoll = 10e-3
)

// share is the job's Exchange.
func (d *driver) share(own []byte) (best []byte) {
	x := &d.exchange
	if !x.inline {
		x.mutex.Lock()
		defer x.mutex.Unlock()
		if own != nil {
			x.offer = own
			d.comm.Wake()
		}
		return x.bound
	}
	if x.err != nil {
		return nil
	}
	node, since := d.node.(*protocol.Node), d.now()
	_, complete := node.Bound()
	offers := own != nil && (!x.offered || d.reoffers())
	if offers || since > x.polledAt+d.pollInterval(complete) {
		commBefore := d.meter.comm
		x.err = d.offerAndPoll(node, own, offers)
		x.polledAt = d.now()
		x.seconds += x.polledAt - since
		d.traceExchange(since, x.polledAt, commBefore)
	}
	best, _ = node.Bound()
	return best
}

// pollInterval is shortest where others wait for this rank to pass something on.
func (d *driver) pollInterval(complete bool) float64 {
	x, polls := &d.exchange, 8.0
	switch relays := d.node.Pool() != nil && d.comm.Size() > 1; {
	case relays && d.meter.dealing:
		return max(shortestPoll, min(d.chunk.expected/64, longestPoll))
	case complete && !d.reoffers() || d.comm.Size() == 1:
		return longestPoll
	case complete || relays && x.offered:
		polls = 64
	case x.expects:
		polls = 24
	}
	return max(shortestPoll, min(d.meter.usual()/polls, longestPoll))
}

// reoffers reports whether a chunk lasts long enough to gain from further bounds after the first.
func (d *driver) reoffers() bool {
	const least = 4e-3
	return d.assignment.Oversubscribed || d.chunk.expected > least
}

func (d *driver) offerAndPoll(node *protocol.Node, own []byte, offers bool) (err error) {
	x, since := &d.exchange, d.now()
	first := offers && !x.offered
	if offers {
		x.offered = true
		x.expects, err = node.Offer(since, own)
	}
	if err == nil {
		err = d.poll()
	}
	d.meter.comm += d.now() - since
	// A worker with a core of its own never waits, as even needless work costs it nothing. One that
	// shares its core leaves it to those who have yet to make their offers, for 3/4 of a round at most.
	// With a whole one, a bound that never comes would make each round longer than the last.
	deadline := d.now() + min(0.75*d.meter.usual(), longestInline)
	for err == nil && first && x.expects && d.assignment.Oversubscribed && d.now() < deadline {
		if _, complete := node.Bound(); complete {
			break
		}
		wait := d.wait()
		wait.Deadline = d.start.Add(duration(min(deadline, d.monitor.Due())))
		_, err = d.receive(wait)
	}
	return err
}

// poll takes the messages that have arrived.
func (d *driver) poll() (err error) {
	for received := true; received && err == nil; {
		received, err = d.receive(comm.Wait{Deadline: d.start})
	}
	return err
}

// relayExchange passes on the offer of Work in the background, and leaves it the bound.
func (d *driver) relayExchange() (err error) {
	x := &d.exchange
	if !x.on || x.inline || !d.busy || !d.started {
		return nil
	}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	node := d.node.(*protocol.Node)
	if x.offer != nil {
		x.expects, err = node.Offer(d.now(), x.offer)
	}
	x.offer = nil
	x.bound, _ = node.Bound()
	return err
}
