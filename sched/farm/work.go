package farm

import (
	"slices"
	"time"

	"github.com/gridboost/gridboost/internal/sys/panics"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/slowdown"
)

// longestInline is the longest that the driver expects to spend in one call of a BoundSharer.
// It bounds the time that an error on another rank takes to end this one.
const longestInline = 1.0

// chunk is a call of the job's Work or Prepare, and what it gave.
type chunk struct {
	items              sched.Spans
	itemized, prepares bool
	// expected is its seconds by the latest chunk of its kind, or zero if there was none.
	slowdown, expected float64

	result []byte
	// seconds has the time for each span if the chunk is itemized, and total the time that has passed.
	seconds []float64
	total   float64
	// began is on the computeClock.
	began float64
}

// startChunk does the chunk that the state machines have asked for. A job that passes messages as it
// works does so on this goroutine if it will be brief, and any other in the background.
func (d *driver) startChunk() error {
	d.traceMoves()
	c := &d.chunk
	d.chunkDue, c.slowdown = false, slowdown.Factor(d.config.Slow, d.comm.Rank(), d.node.Round()+1)
	if d.virtual != nil {
		c.slowdown *= d.virtual.Slowdown(d.node.Round() + 1)
	}
	c.expected = d.meter.perItem[bit(c.prepares)] * float64(c.items.Len()) * c.slowdown
	brief := c.expected > 0 && c.expected < min(longestInline, d.monitor.Timeout/8)
	inline := d.virtual != nil || d.exchange.on && brief && d.job.Plan().Keep
	if d.exchange.begin(inline, d.now()); inline {
		if err := panics.Catch(d.work); err != nil {
			return err
		}
		return d.endChunk()
	}
	c.items = slices.Clone(c.items)
	d.background(func() func() error {
		if err := d.work(); err != nil {
			return func() error { return err }
		}
		return d.endChunk
	})
	return nil
}

func (d *driver) work() (err error) {
	c, since := &d.chunk, d.computeClock()
	c.began = since
	timer, timesItself := d.job.(SpanTimer)
	switch {
	case !c.itemized:
		c.result, err = d.callJob(c.items)
	case timesItself && !c.prepares:
		c.result, c.seconds, err = timer.WorkTimed(c.items)
	default:
		err = d.workBySpan()
	}
	if err != nil {
		return err
	}
	if c.slowdown != 1 {
		d.sleep((d.computeClock() - since) * (c.slowdown - 1))
	}
	for i := range c.seconds {
		c.seconds[i] *= c.slowdown
	}
	c.total = d.computeClock() - since
	return nil
}

func (d *driver) callJob(items sched.Spans) ([]byte, error) {
	if d.chunk.prepares {
		return nil, d.job.(Preparer).Prepare(items)
	}
	return d.job.Work(items)
}

func (d *driver) workBySpan() error {
	c := &d.chunk
	for span := range slices.Chunk(c.items, 1) {
		since := d.computeClock()
		part, err := d.callJob(span)
		if err == nil {
			c.result, err = protocol.Merge(d.job, c.result, part)
		}
		if err != nil {
			return err
		}
		c.seconds = append(c.seconds, d.computeClock()-since)
	}
	return nil
}

// computeClock stands still while the job's Work is passing messages.
func (d *driver) computeClock() float64 { return d.now() - d.exchange.seconds }

func (d *driver) sleep(seconds float64) {
	if d.virtual != nil {
		d.virtual.Charge(seconds)
	} else {
		time.Sleep(duration(seconds))
	}
}

func (d *driver) endChunk() error {
	c := d.chunk
	d.exchange.end()
	if d.busy = false; d.exchange.err != nil {
		return d.exchange.err
	}
	d.meter.computed(c.total)
	d.traceUntil(c.began+c.total+d.exchange.seconds, d.meter.compute, c.label())
	d.meter.perItem[bit(c.prepares)] = c.total / c.slowdown / float64(max(1, c.items.Len()))
	if c.seconds == nil {
		c.seconds = d.times.Take(1)
		c.seconds[0] = c.total
	}
	// A slow worker is also late by its longer Apply, for which the master must allow.
	if d.config.topology() == Auto && !c.itemized && d.node.Held() > 0 && !c.prepares {
		c.seconds[0] += d.meter.applySeconds
	}
	d.meter.applySeconds = 0
	return d.timed(func() error { return d.node.Worked(d.now(), c.result, c.seconds) })
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
