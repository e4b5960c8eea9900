package farm

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/panics"
	"github.com/gridboost/gridboost/internal/sys/slab"
	"github.com/gridboost/gridboost/sched/internal/liveness"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/trace"
	"github.com/gridboost/gridboost/sched/internal/virtual"
)

// role is what differs between rank 0 and the others.
type role interface {
	// control takes one of the driver's own messages.
	control(msg comm.Message) error
	// heard comes before each message, and tick after each wait.
	heard(rank int) error
	tick()
	silent(rank int) error
	// joined follows the adoption of a worker whose sub-master is lost.
	joined(rank int)
	// begin follows the start of the state machines.
	begin()
	// applied follows each round.
	applied(result []byte, seconds float64)
}

// driver connects one rank's state machines to the network, the clock and the job. The goroutine
// that calls Run passes all messages; whatever may take long runs in the background.
type driver struct {
	ctx     context.Context
	comm    comm.Comm
	config  Config
	app     App
	role    role
	monitor *liveness.Monitor
	start   time.Time
	// virtual is the comm again, if the rank runs in virtual time.
	virtual *virtual.Rank

	// cpus is the rank's binding.
	cpus       []int
	assignment assignment
	parent     int
	// lostEarly has the neighbours that fell silent before the node had started.
	lostEarly map[int]bool

	job Job
	// queueJob is the job again, if it is a queue of tasks.
	queueJob queueJob
	node     protocol.Machine
	// replayed has the results that the job had applied when the node was made.
	replayed [][]byte
	// started says that the node has started. Until then its messages wait in early.
	started bool
	early   []comm.Message
	// deferred has what came while the state machines were in a call of the job.
	deferred []func() error
	// fault is the error of an effect, which cannot return it.
	fault error

	busy     bool
	finished chan func() error
	// chunk is the latest that the node has asked for. It is due until the driver has started on it.
	chunk    chunk
	chunkDue bool
	exchange exchange
	codec    protocol.Codec
	times    slab.Slab[float64]
	meter    meter
	setup    setupTimes
	tracer   tracer

	calls  *calls
	values values
	// converters are the ranks that Place.Map uses.
	converters []int
}

func newDriver(ctx context.Context, c comm.Comm, config Config, app App) *driver {
	timeout := cmp.Or(config.StallTimeout, 30*time.Second).Seconds()
	d := &driver{
		ctx: ctx, comm: c, config: config, app: app, start: time.Now(),
		monitor: liveness.New(timeout), lostEarly: map[int]bool{}, finished: make(chan func() error, 1),
		calls: newCalls(ctx), values: values{byName: map[string]value{}},
	}
	// A virtual rank has one thread, sends no heartbeats while it works, and cannot die.
	if d.virtual, _ = c.(*virtual.Rank); d.virtual != nil {
		d.start, d.monitor.Timeout, d.config.Threads = virtual.Epoch, math.MaxFloat32, 1
	}
	return d
}

func (d *driver) now() float64 {
	if d.virtual != nil {
		return d.virtual.Now()
	}
	return time.Since(d.start).Seconds()
}

func (d *driver) probeHost() host.Info {
	if d.virtual != nil {
		return d.virtual.Host()
	}
	info := host.Probe()
	info.Directory, d.cpus = d.offerMemory(), info.CPUs
	return info
}

func (d *driver) place() Place {
	place := d.assignment.Place
	place.driver = d
	return place
}

// end leaves shared memory in place if some of the job's code may still be using it.
func (d *driver) end() {
	if d.calls.fail(errors.New("the job has ended")); d.calls.offloaded.Load() == 0 {
		d.values.close()
	}
}

// until passes messages until the condition holds.
func (d *driver) until(condition func() bool) error {
	for !condition() {
		if err := cmp.Or(d.step(), d.fault); err != nil {
			return err
		}
	}
	return d.fault
}

// untilUncancelled is until for the last messages of a job, which go on when its context has ended.
func (d *driver) untilUncancelled(condition func() bool) error {
	d.ctx = context.WithoutCancel(d.ctx)
	return d.until(condition)
}

func (d *driver) step() (err error) {
	select {
	case then := <-d.finished:
		d.busy = false
		return then()
	default:
	}
	if !d.chunkDue {
		_, err = d.receive(d.wait())
		return err
	}
	// A master's workers should not wait for a chunk of its own. Any other rank must only not miss the end.
	if d.meter.dealing || d.ctx.Err() != nil || d.now() > d.monitor.Due() {
		err = d.poll()
	}
	if err == nil {
		err = d.startChunk()
	}
	return err
}

// receive waits for a message and handles it, and then does what is due by the clock.
func (d *driver) receive(wait comm.Wait) (received bool, err error) {
	if d.ctx.Err() != nil {
		return false, context.Cause(d.ctx)
	}
	if len(d.deferred) > 0 {
		next := d.deferred[0]
		d.deferred[0], d.deferred = nil, d.deferred[1:]
		return true, d.timed(next)
	}
	msg, err := d.comm.Recv(comm.AnyRank, comm.AnyTag, wait)
	switch received = err == nil; {
	case received:
		err = d.timed(func() error { return d.dispatch(msg) })
	case errors.Is(err, comm.ErrDeadline) || errors.Is(err, comm.ErrWoken):
		err = nil
	}
	if err == nil {
		err = d.relayExchange()
	}
	if err != nil {
		return received, err
	}
	d.tendCalls()
	d.role.tick()
	return received, cmp.Or(d.checkPeers(), d.fault)
}

// timed counts handle as communication, unless the rank is computing meanwhile.
func (d *driver) timed(handle func() error) error {
	if d.busy || d.node == nil {
		return handle()
	}
	since := d.now()
	d.tracer.label = trace.Label{}
	err := handle()
	now := d.now()
	d.meter.comm += now - since
	d.traceUntil(now, d.meter.compute, d.tracer.label)
	return err
}

// heartbeat sends those that are due, and returns the peers that have just fallen silent.
func (d *driver) heartbeat() (silent []int) {
	heartbeats, silent := d.monitor.Check(d.now())
	for _, rank := range heartbeats {
		d.send(rank, tagHeartbeat, nil)
	}
	return silent
}

func (d *driver) checkPeers() error {
	for _, rank := range d.heartbeat() {
		if err := d.role.silent(rank); err != nil {
			return err
		}
	}
	return nil
}

// background runs work on another goroutine, and then, on the driver's, what work returns.
func (d *driver) background(work func() (then func() error)) {
	d.busy = true
	finished := d.finished
	d.calls.offloaded.Add(1)
	go func() {
		var then func() error
		if err := panics.Catch(func() error { then = work(); return nil }); err != nil {
			then = func() error { return err }
		}
		d.calls.offloaded.Add(-1)
		finished <- then
		d.comm.Wake()
	}()
}

// await passes messages while work runs.
func (d *driver) await(work func() error) error {
	if d.virtual != nil {
		return panics.Catch(work)
	}
	d.background(func() func() error {
		err := work()
		return func() error { return err }
	})
	return d.until(func() bool { return !d.busy })
}
