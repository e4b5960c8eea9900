package farm

import (
	"errors"
	"sync/atomic"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/panics"
)

// While the state machines are in a call of the job, they can take no message. If that call is long or waits
// for another rank, the driver goes on with heartbeats and calls, and defers all else in order.

// waitLimit is how long to wait for a message at most, how long to spin, and how long to nap, in seconds.
type waitLimit struct{ longest, spin, nap float64 }

var (
	replyWait = waitLimit{longest: longestInline, spin: shortestNap, nap: callNap}
	stepWait  = waitLimit{longest: longestInline, nap: longestNap}
)

func (d *driver) deferUntil(condition func() bool, limit waitLimit) {
	for !condition() {
		d.deferOnce(limit)
	}
}

// deferOnce waits for one message, and reports whether it came. An error fails the calls, and is deferred too.
func (d *driver) deferOnce(limit waitLimit) (received bool) {
	fail := func(err error) {
		if err != nil && !isClosed(d.calls.failed) {
			d.calls.fail(err)
			d.deferred = append(d.deferred, func() error { return err })
		}
	}
	if d.tendCalls(); d.calls.calling() {
		limit.nap = min(limit.nap, callNap)
	}
	deadline := d.start.Add(duration(min(d.now()+limit.longest, d.monitor.Due())))
	wait := comm.Wait{Deadline: deadline, Spin: duration(limit.spin), Nap: duration(limit.nap)}
	msg, err := d.comm.Recv(comm.AnyRank, comm.AnyTag, wait)
	if received = err == nil; received {
		d.monitor.Heard(msg.From, d.now())
	}
	switch {
	case errors.Is(err, comm.ErrDeadline) || errors.Is(err, comm.ErrWoken):
	case err != nil:
		fail(err)
	case msg.Tag == tagExit:
		ending := d.role.control(msg)
		d.calls.fail(ending)
		d.deferred = append(d.deferred, func() error { return ending })
	case msg.Tag != tagHeartbeat && !d.takeCall(msg):
		d.deferred = append(d.deferred, func() error { return d.dispatch(msg) })
	}
	d.tendCalls()
	for _, rank := range d.heartbeat() {
		if d.config.Survive && rank != 0 {
			d.deferred = append(d.deferred, func() error { return d.role.silent(rank) })
		} else {
			fail(d.role.silent(rank))
		}
	}
	fail(d.fault)
	return received
}

// needsHeartbeats is false in rounds on kept items, which are too short to spare the change of threads.
func (d *driver) needsHeartbeats() bool {
	return d.comm.Size() > 1 && d.virtual == nil && !d.job.Plan().Keep
}

// withHeartbeats runs a part of the job that the state machines wait for on another goroutine,
// so that a long step is not taken for a stall.
func (d *driver) withHeartbeats(step func() error) (err error) {
	var ended atomic.Bool
	d.calls.offloaded.Add(1)
	go func() {
		err = panics.Catch(step)
		d.calls.offloaded.Add(-1)
		ended.Store(true)
		d.comm.Wake()
	}()
	d.deferUntil(ended.Load, stepWait)
	return err
}

// heartbeatJob is a Job whose Apply may take long.
type heartbeatJob struct {
	Job
	driver *driver
}

func (j heartbeatJob) Apply(result []byte) error {
	d := j.driver
	if d.needsHeartbeats() {
		return d.withHeartbeats(func() error { return j.Job.Apply(result) })
	}
	since := d.now()
	err := panics.Catch(func() error { return j.Job.Apply(result) })
	d.meter.applySeconds = d.now() - since
	return err
}

// heartbeatQueue is a queue of tasks whose Accept may take long.
type heartbeatQueue struct {
	queueJob
	driver *driver
}

func (q heartbeatQueue) Accept(rank int, result []byte, seconds float64) error {
	if !q.driver.needsHeartbeats() {
		return q.queueJob.Accept(rank, result, seconds)
	}
	return q.driver.withHeartbeats(func() error { return q.queueJob.Accept(rank, result, seconds) })
}
