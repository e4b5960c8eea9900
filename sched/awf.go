package sched

import "math"

// history is a worker's time for an item, in which the k-th measurement counts k times.
type history struct{ count, seconds, items float64 }

func (h *history) add(seconds float64, items int) {
	h.count++
	h.seconds, h.items = h.seconds+h.count*seconds, h.items+h.count*float64(items)
}

// speed is in items a second, and zero until something was measured.
func (h history) speed() float64 {
	if h.seconds <= 0 {
		return 0
	}
	return h.items / h.seconds
}

// awf is adaptive weighted factoring: half of what is left, shared by measured speed.
type awf struct {
	batches
	byStep      bool // a measurement is a whole deal, not a chunk
	eachRequest bool // the base size follows each request, not each batch
	elapsed     bool // times include the messages

	histories     []history
	step          []rate // of the present deal
	speed, judged float64
	base          float64
}

func (a *awf) begin(d *Dealer) {
	a.batches.begin(d)
	for id, step := range a.step {
		if step.items > 0 {
			entry(&a.histories, id).add(step.seconds, int(step.items))
		}
	}
	clear(a.step)
	a.speed, a.judged = 0, 0
	for _, w := range d.workers {
		a.count(w.ID, 1)
	}
}

// count adds a worker to the sum of speeds, or takes it out.
func (a *awf) count(id int, sign float64) {
	if speed := entry(&a.histories, id).speed(); speed > 0 {
		a.speed, a.judged = a.speed+sign*speed, a.judged+sign
	}
}

func (a *awf) observe(t Timing) {
	seconds := t.Compute()
	if a.elapsed {
		seconds = t.Elapsed
	}
	if a.byStep {
		step := entry(&a.step, t.Worker)
		step.seconds, step.items = step.seconds+seconds, step.items+float64(t.Spans.Len())
		return
	}
	a.count(t.Worker, -1)
	entry(&a.histories, t.Worker).add(seconds, t.Spans.Len())
	a.count(t.Worker, 1)
}

func (a *awf) size(d *Dealer, w Worker) int {
	h, weight := entry(&a.histories, w.ID), 1.0
	if !a.byStep && h.count == 0 {
		return d.atLeast(1) // a probe
	}
	if h.speed() > 0 && a.speed > 0 {
		weight = h.speed() * a.judged / a.speed
	}
	if _, opens := a.next(d); opens || a.eachRequest {
		a.base = math.Ceil(d.leftEach() / 2)
	}
	return d.atLeast(weight * a.base)
}

// byHistory is awf for kept items: after each round, shares follow the workers' histories.
type byHistory struct{ histories []history }

func (b *byHistory) propose(holdings []Holding) proposal {
	speeds := make([]float64, len(holdings))
	var speed, slowest float64
	items := 0
	for i, h := range holdings {
		past := entry(&b.histories, h.ID)
		if len(h.Seconds) > 0 {
			past.add(Timing{Seconds: h.Seconds}.Compute(), h.Spans.Len())
		}
		if speeds[i] = past.speed(); speeds[i] > 0 {
			speed, slowest = speed+speeds[i], max(slowest, float64(h.Spans.Len())/speeds[i])
		}
		items += h.Spans.Len()
	}
	for i, h := range holdings {
		if speeds[i] == 0 && len(h.Spans) > 0 || speed == 0 {
			return proposal{}
		}
	}
	targets, balanced := level(speeds, speed, items)
	return towards(holdings, targets, slowest, balanced)
}

func (*byHistory) moved([]Holding, []Move) {}
