package sched

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Worker describes a worker that asks for chunks.
type Worker struct {
	// ID is a small number, from 0, that stays the same from round to round.
	ID int
	// Weight is its speed as far as known beforehand, in any unit. Give equal workers 1.
	Weight float64
}

// Timing is the measurement of one dealt chunk.
type Timing struct {
	// Worker is the ID of the one that was dealt the Spans.
	Worker int
	Spans  Spans
	// Seconds is the time spent computing: for each span if the policy is Itemized, else in all.
	Seconds []float64
	// Elapsed is the seconds from dealing the chunk to its result, messages included.
	Elapsed float64
}

// Dealer hands out chunks on request, by one policy. Call Begin for each round, Next whenever a
// worker is free, and Observe for each chunk that comes back. It is not safe for concurrent use.
type Dealer struct {
	config Config
	policy

	queue       Spans
	total, left int
	workers     []Worker
	weight      float64 // the sum over all workers
	slots       int     // the sum of slotsOf over all workers
}

// NewDealer returns a dealer with nothing to deal.
func NewDealer(config Config) (*Dealer, error) {
	if config.Policy == "" {
		config.Policy = "auto"
	}
	p, known := newPolicies()[config.Policy]
	switch {
	case !known:
		return nil, fmt.Errorf("unknown policy %q: choose from %s", config.Policy, strings.Join(Policies(), ", "))
	case config.Chunk < 0:
		return nil, fmt.Errorf("a chunk of %d items is less than none", config.Chunk)
	case !(config.Spread >= 0 && config.RequestCost >= 0) || math.IsInf(config.Spread+config.RequestCost, 0):
		return nil, fmt.Errorf("the spread %v and the request cost %v must be finite and not negative",
			config.Spread, config.RequestCost)
	}
	return &Dealer{config: config, policy: p}, nil
}

// Ahead is how many chunks a worker should have at a time: 2 if the policy sends the next one early, else 1.
func (d *Dealer) Ahead() int {
	if d.ahead {
		return 2
	}
	return 1
}

// Left is the number of items not yet dealt.
func (d *Dealer) Left() int { return d.left }

// Begin adds work to what is left, and starts the policy afresh on it with these workers.
func (d *Dealer) Begin(work Spans, workers []Worker) {
	d.queue = slices.Concat(d.queue, work)
	d.left = d.queue.Len()
	d.total, d.workers, d.weight, d.slots = d.left, workers, 0, 0
	for _, w := range workers {
		d.weight, d.slots = d.weight+w.Weight, d.slots+d.slotsOf(w)
	}
	if d.left > 0 && len(workers) > 0 {
		d.rule.begin(d)
	}
}

// Drop forgets the items that are left, and what was timed of them.
func (d *Dealer) Drop() {
	d.queue, d.left = nil, 0
	d.Forget()
}

// Next returns the next chunk for one of the workers given to Begin. It returns nothing if no items
// are left, or if the policy keeps the rest for other workers.
func (d *Dealer) Next(w Worker) Spans {
	if d.left == 0 {
		return nil
	}
	var chunk Spans
	// The queue is the dealer's own, so it is cut in place.
	for want := d.size(w); want > 0 && len(d.queue) > 0; {
		first := &d.queue[0]
		n := min(want, first.Len())
		chunk = append(chunk, Span{first.From, first.From + n})
		want, d.left, first.From = want-n, d.left-n, first.From+n
		if first.Len() == 0 {
			d.queue = d.queue[1:]
		}
	}
	return chunk
}

// size is the rule's size, raised to an item for each of the worker's slots. hff fills the slots itself.
func (d *Dealer) size(w Worker) int {
	size := d.rule.size(d, w)
	if size == 0 || d.itemized {
		return size
	}
	return max(size, d.slotsOf(w))
}

// slotsOf is the number of spans that a worker works on at a time.
func (d *Dealer) slotsOf(w Worker) int {
	if d.config.Processes {
		return max(int(w.Weight), 1)
	}
	return 1
}

// Observe records a finished chunk, for the policies that learn.
func (d *Dealer) Observe(t Timing) {
	if o, learns := d.rule.(observer); learns {
		o.observe(t)
	}
}

// Forget says that the items to come are others than those timed so far, though they have the
// same numbers. What is known of the workers stays.
func (d *Dealer) Forget() {
	if h, remembers := d.rule.(*hff); remembers {
		h.forget()
	}
}

// leftEach is an equal share of what is left.
func (d *Dealer) leftEach() float64 { return float64(d.left) / float64(len(d.workers)) }

// atLeast rounds a size up, and up to the configured least chunk.
func (d *Dealer) atLeast(size float64) int {
	// Sizes that are whole but for rounding error stay as they are.
	return max(int(math.Ceil(min(size, float64(d.left))-1e-9)), d.config.Chunk, 1)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
