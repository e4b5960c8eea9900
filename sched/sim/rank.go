package sim

import (
	"math/bits"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/slowdown"
)

// rank is the protocol.State and the protocol.Effects of one node. As in package farm,
// it handles its messages one at a time, and computes at the same time.
type rank struct {
	cluster *cluster
	node    *protocol.Node
	number  int
	site    string
	speed   float64
	slow    []farm.Slowdown

	clock         float64 // The rank has handled its messages so far by this time.
	appliedRounds int
	preparedItems int
	worked        int // This is the latest round in which it has begun work, counted from 1.
	seconds       []float64
	compute       float64
	inRound       float64 // This is the part of compute that falls in that round.
}

func (r *rank) handle(e event) error {
	if r.clock = max(r.clock, e.time); e.message == nil {
		return r.node.Worked(r.clock, nil, r.seconds)
	}
	r.clock += r.cluster.Platform.Message
	if e.broadcast {
		r.relay(e.message)
	}
	return r.node.Receive(r.clock, int(e.from), *e.message)
}

func (r *rank) Send(to int, m protocol.Message) {
	r.transmit(event{to: int32(to), from: int32(r.number), message: &m})
}

func (r *rank) Broadcast(m protocol.Message) { r.relay(&m) }

// relay passes a broadcast down a binomial tree, to the largest branch first.
func (r *rank) relay(m *protocol.Message) {
	ranks := len(r.cluster.ranks)
	reach := r.number & -r.number
	if r.number == 0 {
		reach = 1 << bits.Len(uint(ranks-1))
	}
	for step := reach / 2; step > 0; step /= 2 {
		if r.number+step < ranks {
			r.transmit(event{to: int32(r.number + step), broadcast: true, message: m})
		}
	}
}

func (r *rank) transmit(e event) {
	c := r.cluster
	if r.clock += c.Platform.Message; c.Platform.Bandwidth > 0 {
		r.clock += float64(c.size(e.message)) / c.Platform.Bandwidth
	}
	e.time = r.clock + c.Platform.latency(r.site, c.ranks[e.to].site)
	c.queue.push(e)
}

func (r *rank) Work(items sched.Spans, itemized bool) {
	c, round := r.cluster, r.node.Round()
	// A round's first task is what the rank has kept, if it has kept anything.
	kept := r.worked <= round && r.preparedItems > 0
	if r.worked <= round {
		r.worked, r.inRound = round+1, 0
	}
	if !kept && c.Workload.Kind != Queries {
		r.preparedItems += items.Len()
	}
	noise := c.costs.noise(c.Platform.Noise, r.number, round, kept)
	factor := slowdown.Factor(r.slow, r.number, round+1) / r.speed * noise
	var total float64
	r.seconds = nil
	for _, span := range items {
		seconds := factor * c.costs.seconds(span, round, kept)
		if total += seconds; itemized {
			r.seconds = append(r.seconds, c.costs.predicted(seconds, span.From, round))
		}
	}
	if !itemized {
		r.seconds = []float64{c.costs.predicted(total, items[0].From, round)}
	}
	r.compute, r.inRound = r.compute+total, r.inRound+total
	c.steady.count(total, items.Len())
	c.queue.push(event{time: r.clock + total, to: int32(r.number)})
}

// computeThrough repeats the rank's latest round up to the job's last, unless it has gone idle.
func (r *rank) computeThrough(rounds int) float64 {
	if r.worked < len(r.cluster.rounds) {
		return r.compute
	}
	return r.compute + r.inRound*float64(rounds-r.worked)
}

func (*rank) Prepare(sched.Spans, bool) bool { return false }

func (r *rank) Applied([]byte) {
	if r.number == 0 {
		r.cluster.endRound(r.clock)
	}
}

func (r *rank) Plan() protocol.Plan {
	w := &r.cluster.Workload
	left, keep := w.Rounds-r.appliedRounds, w.Kind != Queries
	return protocol.Plan{Done: left == 0, Items: w.Items, Same: left < w.Rounds, Keep: keep, RoundsLeft: left}
}

// Merge is never called, as results are empty.
func (r *rank) Merge(a, _ []byte) ([]byte, error) { return a, nil }

func (r *rank) Apply([]byte) error {
	r.appliedRounds++
	r.clock += r.cluster.Workload.Apply
	return nil
}

func (r *rank) Release(items sched.Spans) {
	r.preparedItems -= items.Len()
	if c := r.cluster; r.node.Round() < c.Workload.Rounds-1 {
		c.moved += items.Len()
		c.steady.changesIn(r.node.Round() + 2)
	}
}
