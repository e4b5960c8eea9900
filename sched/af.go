package sched

import (
	"math"

	"github.com/gridboost/gridboost/sched/internal/measure"
)

// moments estimates the mean and variance of an item's time from the times of whole chunks.
type moments struct{ chunks, items, seconds, squares float64 }

func (m *moments) add(seconds float64, items int) {
	n := float64(items)
	*m = moments{m.chunks + 1, m.items + n, m.seconds + seconds, m.squares + seconds*seconds/n}
}

// mean is zero until something was measured.
func (m moments) mean() float64 { return m.seconds / max(m.items, 1) }

// variance uses that the mean of n items has an n-th of an item's variance.
func (m moments) variance() float64 {
	return max(0, m.squares-m.seconds*m.mean()) / max(m.chunks-1, 1)
}

// af is adaptive factoring: chunks that all workers will likely finish within the time that is left.
type af struct {
	workers []moments
	// These are the sums over the measured workers of variance/mean, of 1/mean and of 1.
	dispersion, speed, measured float64
}

func (a *af) begin(d *Dealer) {
	a.dispersion, a.speed, a.measured = 0, 0, 0
	for _, w := range d.workers {
		a.count(w.ID, 1)
	}
}

// count adds a worker to the sums, or takes it out.
func (a *af) count(id int, sign float64) {
	if m := measure.Entry(&a.workers, id); m.mean() > 0 {
		a.dispersion += sign * m.variance() / m.mean()
		a.speed, a.measured = a.speed+sign/m.mean(), a.measured+sign
	}
}

func (a *af) observe(t Timing) {
	a.count(t.Worker, -1)
	measure.Entry(&a.workers, t.Worker).add(measure.Sum(t.Seconds), t.Spans.Len())
	a.count(t.Worker, 1)
}

func (a *af) size(d *Dealer, w Worker) int {
	mean := measure.Entry(&a.workers, w.ID).mean()
	if mean == 0 || a.speed <= 0 {
		return d.atLeast(1) // The least chunk serves to measure the worker.
	}
	// Workers that are not yet measured count as average ones.
	workers := float64(len(d.workers))
	scale := workers / max(a.measured, 1)
	dispersion, rest := max(0, a.dispersion*scale), float64(d.left)/(a.speed*scale)
	size := (dispersion + 2*rest - math.Sqrt(dispersion*dispersion+4*dispersion*rest)) / (2 * mean)
	return d.atLeast(min(size, float64(d.total)/(2*workers)))
}
