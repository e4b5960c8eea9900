// Package local connects ranks that are goroutines of one process.
// Links can be slowed and ranks killed, to test what runs on top.
package local

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/internal/rules"
)

var (
	// ErrAborted is wrapped by the error of every call after any rank has called Abort.
	ErrAborted = errors.New("the job was aborted")
	// ErrKilled is returned by the calls of a rank after its Kill.
	ErrKilled = errors.New("this rank was killed")
)

// Comm is one rank's end of the job. Messages share the sender's bytes; nothing is copied.
type Comm struct {
	job     *job
	rank    int
	changed chan struct{} // It holds a token when Recv should poll again.

	// The job's mutex guards the rest.
	inbox   []envelope   // by arrival time, then in the order sent
	links   map[int]link // the outgoing links that were ever delayed, by receiver
	woken   bool
	failure error
}

var _ comm.Elastic = (*Comm)(nil)

type job struct {
	mutex sync.Mutex
	ranks []*Comm
	spawn func(*Comm)
}

type link struct {
	delay       time.Duration
	lastArrival time.Time
}

type envelope struct {
	message comm.Message
	arrival time.Time
}

// New returns the ranks of a new job, in order. Each needs a goroutine of its own. New(1)[0] runs
// a job in the calling goroutine, and is all that one machine needs: a rank has many threads.
func New(size int) []*Comm {
	return slices.Clone(new(job).grow(size))
}

func (j *job) grow(more int) (added []*Comm) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for range more {
		c := &Comm{job: j, rank: len(j.ranks), changed: make(chan struct{}, 1), links: map[int]link{}}
		j.ranks = append(j.ranks, c)
	}
	return j.ranks[len(j.ranks)-more:]
}

func (j *job) members() []*Comm {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.ranks
}

// OnSpawn says how Spawn starts a new rank. Call it before the job begins.
func (c *Comm) OnSpawn(start func(*Comm)) { c.job.spawn = start }

// Spawn implements comm.Elastic.
func (c *Comm) Spawn(ranks int) error {
	if c.job.spawn == nil || c.rank != 0 {
		return errors.New("only a job under a launcher can start more ranks")
	}
	for _, added := range c.job.grow(ranks) {
		c.job.spawn(added)
	}
	return nil
}

// Abandon implements comm.Elastic. There is nothing to close.
func (*Comm) Abandon(int) {}

// Rank implements comm.Comm.
func (c *Comm) Rank() int { return c.rank }

// Size implements comm.Comm.
func (c *Comm) Size() int { return len(c.job.members()) }

// Send implements comm.Comm.
func (c *Comm) Send(to int, tag comm.Tag, data []byte) error {
	if err := rules.CheckSend(to, tag, c.Size()); err != nil {
		return err
	}
	return c.post(c.job.members()[to:to+1], tag, data)
}

// Bcast implements comm.Comm.
func (c *Comm) Bcast(data []byte) error {
	if err := rules.CheckBcast(c.rank); err != nil {
		return err
	}
	return c.post(c.job.members()[1:], comm.Broadcast, data)
}

func (c *Comm) post(receivers []*Comm, tag comm.Tag, data []byte) error {
	c.job.mutex.Lock()
	defer c.job.mutex.Unlock()
	if c.failure != nil {
		return c.failure
	}
	for _, receiver := range receivers {
		if receiver.failure == nil {
			receiver.accept(envelope{comm.Message{From: c.rank, Tag: tag, Data: data}, c.nextArrival(receiver.rank)})
		}
	}
	return nil
}

// nextArrival never goes back in time, so shortening a delay does not reorder a link.
func (c *Comm) nextArrival(to int) time.Time {
	route, delayed := c.links[to]
	if !delayed {
		return time.Now()
	}
	if arrival := time.Now().Add(route.delay); arrival.After(route.lastArrival) {
		route.lastArrival = arrival
		c.links[to] = route
	}
	return route.lastArrival
}

func (c *Comm) accept(item envelope) {
	place := len(c.inbox)
	for place > 0 && c.inbox[place-1].arrival.After(item.arrival) {
		place--
	}
	c.inbox = slices.Insert(c.inbox, place, item)
	c.notify()
}

func (c *Comm) notify() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// Recv implements comm.Comm. It sleeps until something happens, so it ignores Spin and Nap.
func (c *Comm) Recv(from int, tag comm.Tag, wait comm.Wait) (comm.Message, error) {
	if err := rules.CheckRecv(from, tag, c.Size()); err != nil {
		return comm.Message{}, err
	}
	for {
		item, arrived, err := c.poll(from, tag, wait.Deadline)
		if arrived || err != nil {
			return item.message, err
		}
		select {
		case <-c.changed:
		case <-timerAt(item.arrival):
		case <-timerAt(wait.Deadline):
		}
	}
}

// poll returns the earliest matching envelope. If that is still on its way, only its arrival is set.
func (c *Comm) poll(from int, tag comm.Tag, deadline time.Time) (item envelope, arrived bool, err error) {
	c.job.mutex.Lock()
	defer c.job.mutex.Unlock()
	if c.failure != nil {
		return envelope{}, false, c.failure
	}
	now := time.Now()
	first := slices.IndexFunc(c.inbox, func(e envelope) bool { return rules.Matches(e.message, from, tag) })
	if first >= 0 {
		if item = c.inbox[first]; !item.arrival.After(now) {
			c.inbox = slices.Delete(c.inbox, first, first+1)
			return item, true, nil
		}
	}
	switch {
	case !deadline.IsZero() && !now.Before(deadline):
		err = comm.ErrDeadline
	case c.woken:
		c.woken = false
		err = comm.ErrWoken
	}
	return envelope{arrival: item.arrival}, false, err
}

// timerAt returns a channel that fires at the time, or never for the zero time.
func timerAt(at time.Time) <-chan time.Time {
	if at.IsZero() {
		return nil
	}
	return time.After(time.Until(at))
}

// Wake implements comm.Comm.
func (c *Comm) Wake() {
	c.job.mutex.Lock()
	defer c.job.mutex.Unlock()
	c.woken = true
	c.notify()
}

// Abort implements comm.Comm. It returns, and from then on every rank's calls fail with ErrAborted.
func (c *Comm) Abort(status int) {
	c.job.mutex.Lock()
	defer c.job.mutex.Unlock()
	if c.failure != nil {
		return // A failed rank cannot end the job.
	}
	cause := fmt.Errorf("%w by rank %d with status %d", ErrAborted, c.rank, status)
	for _, member := range c.job.ranks {
		member.fail(cause)
	}
}

// Kill makes this rank's calls fail with ErrKilled and messages to it vanish; no other rank is told.
// What it has already sent still arrives. Any goroutine may call it.
func (c *Comm) Kill() {
	c.job.mutex.Lock()
	defer c.job.mutex.Unlock()
	c.fail(ErrKilled)
}

func (c *Comm) fail(cause error) {
	if c.failure == nil {
		c.failure = cause
		c.inbox = nil
		c.notify()
	}
}

// SetDelay makes later messages and broadcasts from this rank to another take that long.
// Any goroutine may call it.
func (c *Comm) SetDelay(to int, delay time.Duration) {
	c.job.mutex.Lock()
	defer c.job.mutex.Unlock()
	c.links[to] = link{delay: max(delay, 0), lastArrival: c.links[to].lastArrival}
}

// Recovers implements comm.Elastic. No rank has a process of its own that could end.
func (*Comm) Recovers() bool { return false }
