package sched

import "github.com/gridboost/gridboost/sched/internal/measure"

// auto gives a worker a quarter of its fair share of what is left, so that chunks shrink towards
// the end. Shares follow the measured speeds, or the weights until a worker has been measured.
type auto struct {
	rates []measure.Rate
	// speed and weight are sums over the measured workers.
	speed, weight float64
	weights       []float64
}

const (
	autoParts    = 4   // A worker holds two chunks at a time, so this allows for half the expected speed.
	autoCaution  = 4   // A worker that was never measured gets a chunk this many times smaller.
	autoSmallest = 128 // The smallest chunk is a worker's share of all items divided by this.
)

func (a *auto) begin(d *Dealer) {
	a.speed, a.weight = 0, 0
	clear(a.weights)
	for _, w := range d.workers {
		*measure.Entry(&a.weights, w.ID) = w.Weight
		a.count(w.ID, 1)
	}
}

// count adds a worker to the sums, or takes it out.
func (a *auto) count(id int, sign float64) {
	perItem, weight := measure.Entry(&a.rates, id).PerItem(), *measure.Entry(&a.weights, id)
	if perItem > 0 && weight > 0 {
		a.speed, a.weight = a.speed+sign/perItem, a.weight+sign*weight
	}
}

func (a *auto) observe(t Timing) {
	a.count(t.Worker, -1)
	measure.Entry(&a.rates, t.Worker).Add(measure.Sum(t.Seconds), t.Spans.Len())
	a.count(t.Worker, 1)
}

func (a *auto) size(d *Dealer, w Worker) int {
	if len(d.workers) == 1 {
		return d.left
	}
	share, parts := w.Weight/d.weight, float64(autoParts*autoCaution)
	if perItem := measure.Entry(&a.rates, w.ID).PerItem(); perItem > 0 && a.speed > 0 {
		share, parts = min(1, 1/perItem/a.speed*a.weight/d.weight), autoParts
	}
	return d.atLeast(share * max(float64(d.left)/parts, float64(d.total)/autoSmallest))
}
