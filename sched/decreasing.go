package sched

import "math"

// guided gives each request a fair share of what is left.
type guided struct{}

func (guided) begin(*Dealer) {}

func (guided) size(d *Dealer, _ Worker) int { return d.atLeast(d.leftEach()) }

// trapezoid shrinks its chunks by equal steps, from half a share down to one item.
type trapezoid struct{ next, step int }

func (t *trapezoid) begin(d *Dealer) {
	t.next = ceilDiv(d.total, 2*len(d.workers))
	chunks := ceilDiv(2*d.total, t.next+1)
	t.step = (t.next - 1) / max(chunks-1, 1)
}

func (t *trapezoid) size(d *Dealer, _ Worker) int {
	size := d.atLeast(float64(t.next))
	t.next = max(1, t.next-t.step)
	return size
}

// batches counts requests in groups of as many as there are workers.
type batches struct{ requests int }

func (b *batches) begin(*Dealer) { b.requests = 0 }

// next counts a request, and returns the number of its batch and whether it is the first of it.
func (b *batches) next(d *Dealer) (batch int, first bool) {
	batch, first = b.requests/len(d.workers), b.requests%len(d.workers) == 0
	b.requests++
	return batch, first
}

// factoring deals batches of equal chunks, which leave enough to make up for the spread of times.
type factoring struct {
	batches
	halves bool // whether each batch is half of what is left, whatever the spread
	items  int
}

func (f *factoring) size(d *Dealer, _ Worker) int {
	batch, first := f.next(d)
	if !first {
		return f.items
	}
	b := float64(len(d.workers)) * d.config.spread() / (2 * math.Sqrt(float64(d.left)))
	divisor := 2 + b*b + b*math.Sqrt(b*b+4)
	if f.halves {
		divisor = 2
	} else if batch == 0 {
		divisor = 1 + b*b + b*math.Sqrt(b*b+2)
	}
	f.items = d.atLeast(d.leftEach() / divisor)
	return f.items
}

// weighted halves its chunks from batch to batch, and scales them by the workers' given weights.
type weighted struct{ batches }

func (f *weighted) size(d *Dealer, w Worker) int {
	batch, _ := f.next(d)
	workers := float64(len(d.workers))
	base := math.Ceil(math.Ldexp(float64(d.total)/workers, -batch-1))
	return d.atLeast(base * workers * w.Weight / d.weight)
}
