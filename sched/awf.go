package sched

import (
	"math"

	"github.com/gridboost/gridboost/sched/internal/measure"
)

// awf is adaptive weighted factoring: half of what is left, shared by measured speed.
type awf struct {
	batches
	byStep      bool // whether a measurement is a whole round rather than a chunk
	eachRequest bool // whether the base size follows each request rather than each batch
	elapsed     bool // whether times include the messages

	histories       []measure.History
	step            []measure.Rate // each worker's work in this round
	speed, measured float64        // the measured workers' total speed, and their number
	base            float64
}

func (a *awf) begin(d *Dealer) {
	a.batches.begin(d)
	for id, step := range a.step {
		if step.Items > 0 {
			measure.Entry(&a.histories, id).Add(step.Seconds, int(step.Items))
		}
	}
	clear(a.step)
	a.speed, a.measured = 0, 0
	for _, w := range d.workers {
		a.count(w.ID, 1)
	}
}

// count adds a worker to the sum of speeds, or takes it out.
func (a *awf) count(id int, sign float64) {
	if speed := measure.Entry(&a.histories, id).Speed(); speed > 0 {
		a.speed, a.measured = a.speed+sign*speed, a.measured+sign
	}
}

func (a *awf) observe(t Timing) {
	seconds := measure.Sum(t.Seconds)
	if a.elapsed {
		seconds = t.Elapsed
	}
	if a.byStep {
		step := measure.Entry(&a.step, t.Worker)
		step.Seconds, step.Items = step.Seconds+seconds, step.Items+float64(t.Spans.Len())
		return
	}
	a.count(t.Worker, -1)
	measure.Entry(&a.histories, t.Worker).Add(seconds, t.Spans.Len())
	a.count(t.Worker, 1)
}

func (a *awf) size(d *Dealer, w Worker) int {
	h, weight := measure.Entry(&a.histories, w.ID), 1.0
	if !a.byStep && h.Empty() {
		return d.atLeast(1) // The least chunk serves to measure the worker.
	}
	if h.Speed() > 0 && a.speed > 0 {
		weight = h.Speed() * a.measured / a.speed
	}
	if _, first := a.next(d); first || a.eachRequest {
		a.base = math.Ceil(d.leftEach() / 2)
	}
	return d.atLeast(weight * a.base)
}
