package sched

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// fragment is a span with the time that it took.
type fragment struct {
	Span
	seconds float64
}

// part is some of the fragment's items, with their share of its time.
func (f fragment) part(s Span) fragment {
	return fragment{s, f.seconds * (float64(s.Len()) / float64(f.Len()))}
}

func heaviestFirst(a, b fragment) int {
	return cmp.Or(cmp.Compare(b.seconds, a.seconds), a.From-b.From)
}

// hff deals the heaviest fragments first. Items that were never timed come before them, in fixed chunks.
type hff struct {
	fixed
	factor bool // whether to split the heavy fragments and group the light ones

	known, fresh []fragment   // the times from before and since the last begin
	untimed      int          // items at the head of the queue
	pending      []timedChunk // the chunks after them
	seconds      float64      // the time of those chunks
}

type timedChunk struct {
	items   int
	seconds float64
}

func (h *hff) observe(t Timing) {
	for i, span := range t.Spans[:min(len(t.Spans), len(t.Seconds))] {
		h.fresh = append(h.fresh, fragment{span, t.Seconds[i]})
	}
}

func (h *hff) forget() { h.known, h.fresh = nil, nil }

func spansOf(fragments []fragment) (spans Spans) {
	for _, f := range fragments {
		spans = append(spans, f.Span)
	}
	return spans
}

// divide cuts the fragments at the edges of the sorted spans.
func divide(fragments []fragment, spans Spans) (outside, inside []fragment) {
	for _, f := range fragments {
		out, in := Spans{f.Span}.Without(spans)
		for _, s := range out {
			outside = append(outside, f.part(s))
		}
		for _, s := range in {
			inside = append(inside, f.part(s))
		}
	}
	return outside, inside
}

// disjoint removes the overlaps between fragments. An item is timed twice when it has moved to another worker.
func disjoint(fragments []fragment) (apart []fragment) {
	slices.SortStableFunc(fragments, func(a, b fragment) int { return a.From - b.From })
	end := 0
	for _, f := range fragments {
		if f.To > end {
			apart, end = append(apart, f.part(Span{max(f.From, end), f.To})), f.To
		}
	}
	return apart
}

func (h *hff) begin(d *Dealer) {
	h.fixed.begin(d)
	h.fresh = disjoint(h.fresh)
	older, _ := divide(h.known, spansOf(h.fresh).Sorted())
	h.known, h.fresh = append(older, h.fresh...), nil

	_, timed := divide(h.known, d.queue.Sorted())
	d.queue, _ = d.queue.Without(spansOf(timed).Sorted())
	h.untimed, h.pending, h.seconds = d.queue.Len(), nil, secondsOf(timed)
	if d.config.Processes {
		d.queue = splitSpans(d.queue, h.items)
	}
	for _, chunk := range h.chunks(timed, d) {
		spans := spansOf(chunk)
		d.queue, h.pending = append(d.queue, spans...), append(h.pending, timedChunk{spans.Len(), secondsOf(chunk)})
	}
}

func (h *hff) size(d *Dealer, w Worker) (size int) {
	slots := d.slotsOf(w)
	if h.untimed > 0 {
		size = min(h.untimed, h.items*untimedBatch(ceilDiv(h.untimed, h.items), slots, d.slots))
		h.untimed -= size
		return size
	}
	batch := timedBatch(h.pending, h.seconds, slots, d.slots)
	for _, chunk := range h.pending[:batch] {
		size, h.seconds = size+chunk.items, h.seconds-chunk.seconds
	}
	h.pending = h.pending[batch:]
	return size
}

func (h *hff) chunks(fragments []fragment, d *Dealer) [][]fragment {
	if h.factor && len(fragments) > 0 {
		ideal := secondsOf(fragments) / float64(d.slots)
		fragments = splitHeavy(fragments, ideal, d)
		if !d.config.Processes {
			slices.SortFunc(fragments, heaviestFirst)
			return group(fragments, d.slots, ideal)
		}
		fragments = joinLight(fragments, ideal/joinedParts)
	}
	slices.SortFunc(fragments, heaviestFirst)
	return slices.Collect(slices.Chunk(fragments, 1))
}

// splitHeavy cuts what takes longer than the ideal time into equal parts.
func splitHeavy(fragments []fragment, ideal float64, d *Dealer) (parts []fragment) {
	var times []float64
	for _, f := range fragments {
		times = append(times, f.seconds)
	}
	deviation := 0.0
	if len(times) > 1 {
		deviation = stat.StdDev(times, nil)
	}
	for _, f := range fragments {
		n := 1
		if f.seconds > ideal {
			n = int(min(float64(f.Len()), math.Ceil(partsNeeded(f.seconds, deviation, ideal, d.slots)-1e-9)))
		}
		if d.config.Processes {
			n = evenParts(f.Len(), n)
		}
		for i := range n {
			parts = append(parts, f.part(Span{f.From + i*f.Len()/n, f.From + (i+1)*f.Len()/n}))
		}
	}
	return parts
}

// partsNeeded brings a fragment under the ideal time, allowing for the slowest of so many workers.
func partsNeeded(seconds, deviation, ideal float64, workers int) float64 {
	return (seconds + deviation*math.Sqrt(float64(workers)/2)) / ideal
}

// group puts each of the sorted fragments into the lightest of the groups, of which each worker has one. A fragment
// that would take that group over the limit stays alone, and evens out the end of the round.
func group(sorted []fragment, workers int, limit float64) (groups [][]fragment) {
	type bin struct {
		members []fragment
		seconds float64
	}
	heap := make([]bin, min(workers, len(sorted)))
	for _, f := range sorted {
		if len(heap[0].members) > 0 && heap[0].seconds+f.seconds > limit {
			groups = append(groups, []fragment{f})
			continue
		}
		heap[0] = bin{append(heap[0].members, f), heap[0].seconds + f.seconds}
		for at, child := 0, 1; child < len(heap); at, child = child, 2*child+1 {
			if child+1 < len(heap) && heap[child+1].seconds < heap[child].seconds {
				child++
			}
			if heap[at].seconds <= heap[child].seconds {
				break
			}
			heap[at], heap[child] = heap[child], heap[at]
		}
	}
	for _, b := range heap {
		if len(b.members) > 0 {
			groups = append(groups, b.members)
		}
	}
	slices.SortStableFunc(groups, func(a, b []fragment) int { return cmp.Compare(secondsOf(b), secondsOf(a)) })
	return groups
}

func secondsOf(fragments []fragment) (sum float64) {
	for _, f := range fragments {
		sum += f.seconds
	}
	return sum
}
