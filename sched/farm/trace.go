package farm

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"io"
	"slices"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/internal/trace"
)

// Trace has every rank's computing, messages and waiting, with set-up, the rounds and the moves of kept items.
// Its size is bounded: short spans are merged in a long job, which keeps their totals.
type Trace struct{ job trace.Job }

// Write writes the trace as Chrome trace JSON, which Perfetto opens. All times are on rank 0's clock.
func (t *Trace) Write(w io.Writer) error { return t.job.Write(w) }

// tracer is what a rank keeps for the trace.
type tracer struct {
	// timeline is nil unless the rank is being traced.
	timeline *trace.Timeline
	// label is for the message that is being handled.
	label trace.Label
	// held is the number of items that the rank was last seen to keep.
	held int
	// before and after are the clock's offsets around the rounds, and measuring is the one under way.
	before, after trace.Offset
	measuring     *trace.Offset
}

// startTrace follows the rank's assignment.
func (d *driver) startTrace() {
	if limit := d.assignment.TraceLimit; limit > 0 {
		d.tracer.timeline = trace.NewTimeline(limit)
		d.measureOffset(&d.tracer.before)
	}
}

// traceUntil ends an interval, by which the rank has computed for so long in all.
func (d *driver) traceUntil(end, compute float64, label trace.Label) {
	if d.tracer.timeline == nil {
		return
	}
	messages := d.meter.comm
	if d.virtual != nil {
		messages = d.virtual.Busy() - d.meter.cpu - compute
	}
	d.tracer.timeline.Add(end, compute, messages, label)
}

// traceExchange interrupts a chunk's span where its Work has passed messages or waited, which the meter has
// counted by then. A brief look at the messages gets no span of its own, and is shown before the chunk's.
func (d *driver) traceExchange(from, to, commBefore float64) {
	const brief = 20e-6
	if d.tracer.timeline != nil && to-from > brief {
		compute := d.meter.compute + to - d.exchange.seconds - d.chunk.began
		d.tracer.timeline.Add(from, compute, commBefore, d.chunk.label())
		d.traceUntil(to, compute, trace.Label{})
	}
}

func (c *chunk) label() trace.Label {
	return trace.Label{Items: int32(c.items.Len()), Prepared: c.prepares}
}

// traceMoves notes a change in the items that the rank keeps. The first dealing of a set of items is no move.
func (d *driver) traceMoves() {
	t, rounds := &d.tracer, len(d.meter.roundCompute)
	if t.timeline == nil || d.queueJob != nil {
		return
	}
	held := d.node.Held()
	switch plan := d.job.Plan(); {
	case rounds == 0 || plan.Done || !plan.Keep:
	case !plan.Same && !d.busy:
		held = 0 // The rank is about to drop the items of the round before.
	case plan.Same && held != t.held:
		t.timeline.Move(trace.Move{At: d.now(), Round: len(d.replayed) + rounds + 1, Items: held - t.held})
	}
	t.held = held
}

// measureOffset starts round trips to rank 0. Virtual ranks have one clock already.
func (d *driver) measureOffset(offset *trace.Offset) {
	if d.comm.Rank() != 0 && d.virtual == nil {
		d.tracer.measuring = offset
		d.sendClock(0, d.now())
	}
}

// sendClock sends the time at which a round trip began, and the time now.
func (d *driver) sendClock(to int, began float64) {
	// A rank that has just served a call takes short naps.
	d.calls.lastAt = d.now()
	data, _ := binary.Append(nil, binary.LittleEndian, []float64{began, d.now()}) // Floats cannot fail.
	d.send(to, tagClock, data)
}

// takeClock answers on rank 0, and ends a round trip on any other. Slow links get fewer trips.
func (d *driver) takeClock(msg comm.Message) error {
	const fewestTrips, mostTrips, longest = 2, 8, 10e-3
	now, times, t := d.now(), make([]float64, 2), &d.tracer
	if _, err := binary.Decode(msg.Data, binary.LittleEndian, times); err != nil {
		return err
	}
	if d.comm.Rank() == 0 {
		d.sendClock(msg.From, times[0])
		return nil
	}
	offset := &t.before
	if t.measuring == &t.after && times[0] > d.meter.began {
		offset = &t.after
	}
	offset.Add(times[0], times[1], now)
	enough := offset.Trips >= mostTrips || offset.Trips >= fewestTrips && now > offset.At+longest
	switch {
	case offset != t.measuring:
	case enough || offset == &t.before && d.setup.read > 0:
		t.measuring = nil
	default:
		d.sendClock(0, d.now())
	}
	return nil
}

// endTrace returns the rank's part, without the offset after the rounds.
func (d *driver) endTrace() trace.Rank {
	d.traceUntil(d.now(), d.meter.compute, trace.Label{})
	part := trace.Rank{
		Number: d.comm.Rank(), Host: d.assignment.Place.Host, Start: d.start, Before: d.tracer.before,
		Joined: d.setup.joined, Read: d.setup.read, Sent: d.setup.sent, Timeline: d.tracer.timeline,
	}
	d.tracer.timeline = nil
	return part
}

// encodeTrace measures the clock's offset once more, and returns the worker's part if it is being traced.
func (w *worker) encodeTrace(part trace.Rank) ([]byte, error) {
	if part.Timeline == nil {
		return nil, nil
	}
	w.measureOffset(&w.tracer.after)
	if err := w.untilUncancelled(func() bool { return w.tracer.measuring == nil }); err != nil {
		return nil, err
	}
	part.After = w.tracer.after
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(part)
	return encoded.Bytes(), err
}

// deliverTrace joins rank 0's part with the workers', and passes them to Config.OnTrace.
func (m *master) deliverTrace() error {
	if m.config.OnTrace == nil {
		return nil
	}
	r := &m.result
	job := trace.Job{
		Ranks: []trace.Rank{m.ownTrace}, Rounds: r.Rounds, Resumed: r.Resumed, Lost: r.Lost, Simulated: r.Simulated,
	}
	for _, encoded := range m.traces {
		var part trace.Rank
		if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&part); err != nil {
			return err
		}
		job.Ranks = append(job.Ranks, part)
	}
	slices.SortFunc(job.Ranks, func(a, b trace.Rank) int { return a.Number - b.Number })
	m.config.OnTrace(&Trace{job})
	return nil
}
