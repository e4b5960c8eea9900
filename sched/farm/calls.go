package farm

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/panics"
)

// A call is a request to another rank, whose reply the job's code waits for.
//
// Invariants:
//   - A rank answers each caller's requests in the order in which they came.
//   - Only rank 0 and hosts nearer to it are called, or else idle workers by rank 0, so no ranks wait in a circle.
//   - A rank has few large replies on their way at a time, however many ranks are calling it.
type call struct {
	to      int
	tag     comm.Tag
	request []byte

	reply []byte
	err   error
	done  chan struct{}
}

// calls is a rank's state as a caller and as a server.
type calls struct {
	// ctx is the job's own, which the driver replaces when the job ends.
	ctx context.Context
	// offloaded counts the methods of the job that run on other goroutines than the driver's.
	offloaded atomic.Int32
	submitted chan *call
	// failed is closed when no reply can be expected any more, and failure is the reason.
	failed  chan struct{}
	failure error
	failing sync.Once

	sent map[int][]*call
	// lost has the ranks that get no more calls.
	lost map[int]bool

	waiting     []comm.Message
	unconfirmed []sentReply
	// lastAt is when the rank last replied, after which more calls are likely.
	lastAt float64
}

// sentReply is a large reply that has not been confirmed.
type sentReply struct {
	to    int
	since float64
}

const (
	// mostCalls is the most that a rank makes at a time.
	mostCalls       = 64
	mostUnconfirmed = 8
	largeReply      = 64 << 10
)

var errCalleeLost = errors.New("the rank that was called is lost")

func newCalls(ctx context.Context) *calls {
	return &calls{
		ctx: ctx, submitted: make(chan *call, mostCalls), failed: make(chan struct{}),
		sent: map[int][]*call{}, lost: map[int]bool{}, lastAt: -idleNap,
	}
}

// fail ends all calls, now and later.
func (c *calls) fail(reason error) {
	c.failing.Do(func() {
		c.failure = reason
		close(c.failed)
	})
}

// err is why the job's code should wait no longer, if there is a reason.
func (c *calls) err() error {
	if isClosed(c.failed) {
		return c.failure
	}
	return context.Cause(c.ctx)
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// lose ends the calls to a rank.
func (c *calls) lose(rank int) {
	for _, pending := range c.sent[rank] {
		pending.err = errCalleeLost
		close(pending.done)
	}
	delete(c.sent, rank)
	c.lost[rank] = true
}

// Fetch returns what App.Serve makes of the request on rank 0. It is for Open, Work, Prepare and Apply, on the
// goroutine on which they were called, and they should return its error. The reply must not be changed.
func (p Place) Fetch(request []byte) (reply []byte, err error) {
	switch d := p.driver; {
	case d == nil || d.app.Serve == nil:
		return nil, errors.New("there is no App.Serve to fetch from")
	case d.assignment.Place.Rank == 0:
		return d.app.Serve(request)
	default:
		return d.replyTo(d.call(0, tagFetch, request))
	}
}

// call sends a request for the job's code.
func (d *driver) call(to int, tag comm.Tag, request []byte) *call {
	c := &call{to: to, tag: tag, request: request, done: make(chan struct{})}
	if d.calls.offloaded.Load() == 0 {
		d.sendCall(c)
		return c
	}
	select {
	case d.calls.submitted <- c:
		d.wake()
	case <-d.calls.failed:
	}
	return c
}

// wake does nothing once the job has ended, as the Comm may be closed by then.
func (d *driver) wake() {
	if !isClosed(d.calls.failed) {
		d.comm.Wake()
	}
}

// replyTo waits in the job's code for a reply.
func (d *driver) replyTo(c *call) ([]byte, error) {
	if d.calls.offloaded.Load() == 0 {
		d.deferUntil(func() bool { return isClosed(c.done) || d.calls.err() != nil }, replyWait)
	}
	select {
	case <-c.done:
		return c.reply, c.err
	case <-d.calls.failed:
	case <-d.calls.ctx.Done():
	}
	return nil, d.calls.err()
}

func (d *driver) sendCall(c *call) {
	if d.calls.sent[c.to] = append(d.calls.sent[c.to], c); d.calls.lost[c.to] {
		d.calls.lose(c.to)
	} else {
		d.send(c.to, c.tag, c.request)
	}
	c.request = nil
}

// calling reports whether the job's code awaits a reply, or another rank awaits one from this.
func (c *calls) calling() bool { return len(c.sent)+len(c.waiting)+len(c.unconfirmed) > 0 }

// tendCalls sends the calls of other goroutines, and the replies that have become possible.
func (d *driver) tendCalls() {
	c := d.calls
	for len(c.submitted) > 0 {
		d.sendCall(<-c.submitted)
	}
	// A caller that has died must not hold up the others for long.
	for len(c.unconfirmed) > 0 && d.now() > c.unconfirmed[0].since+min(d.monitor.Timeout/8, longestInline) {
		c.unconfirmed = c.unconfirmed[1:]
	}
	if len(c.waiting) > 0 {
		c.waiting = slices.DeleteFunc(c.waiting, func(m comm.Message) bool {
			return len(c.unconfirmed) < mostUnconfirmed && d.answer(m)
		})
	}
}

// takeCall reports whether a message belongs to a call, and if so handles it.
func (d *driver) takeCall(msg comm.Message) bool {
	c := d.calls
	switch msg.Tag {
	case tagFetch, tagRelay:
		c.waiting = append(c.waiting, msg)
	case tagConfirm:
		if i := slices.IndexFunc(c.unconfirmed, func(r sentReply) bool { return r.to == msg.From }); i >= 0 {
			c.unconfirmed = slices.Delete(c.unconfirmed, i, i+1)
		}
	case tagReply, tagRefusal, tagBadRequest:
		d.takeReply(msg)
	default:
		return false
	}
	return true
}

func (d *driver) takeReply(msg comm.Message) {
	sent := d.calls.sent[msg.From]
	if len(msg.Data) >= largeReply {
		d.send(msg.From, tagConfirm, nil)
	}
	if len(sent) == 0 {
		return // The rank had been given up.
	}
	switch c := sent[0]; msg.Tag {
	case tagReply:
		c.reply = msg.Data
	case tagRefusal:
		c.err = errors.New(string(msg.Data))
	default:
		c.err = InputError{errors.New(string(msg.Data))}
	}
	close(sent[0].done)
	if sent[0], d.calls.sent[msg.From] = nil, sent[1:]; len(sent) == 1 {
		delete(d.calls.sent, msg.From)
	}
}

// answer reports whether it could reply to a request yet.
func (d *driver) answer(request comm.Message) (answered bool) {
	var reply []byte
	err := panics.Catch(func() (err error) {
		if answered = true; request.Tag == tagRelay {
			reply, answered, err = d.values.piece(request.Data)
		} else {
			reply, err = d.app.Serve(request.Data)
		}
		return err
	})
	if answered {
		if d.reply(request.From, reply, err); err == nil && len(reply) >= largeReply {
			d.calls.unconfirmed = append(d.calls.unconfirmed, sentReply{request.From, d.now()})
		}
	}
	return answered
}

func (d *driver) reply(to int, reply []byte, err error) {
	switch d.calls.lastAt = d.now(); {
	case err == nil:
		d.send(to, tagReply, reply)
	case errors.As(err, new(InputError)):
		d.send(to, tagBadRequest, []byte(err.Error()))
	default:
		d.send(to, tagRefusal, []byte(err.Error()))
	}
}
