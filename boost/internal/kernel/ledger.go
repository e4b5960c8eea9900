package kernel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// looseness is the share of the weight that the ledger may get wrong, for each loss. More makes
// the bounds cheaper and weaker.
var looseness = [...]float64{simd.Error: 0.006, simd.Squared: 0.004, simd.Root: 0.004}

const (
	// An example's row is fetched from memory only for a correction of this many steps.
	firstTerm = 2.0
	// Further terms find the row in the cache.
	furtherTerm = 1.0
)

// ledger keeps approximate weights whose sums over bins the tiles know.
//
// A round of boosting multiplies most weights of a class by the same factor. So each step scales
// a class's sums, and corrects only the examples that are then far off, by a few powers of two.
// What stays wrong is known, widens the bounds, and is corrected once it has grown.
type ledger struct {
	step     int
	fresh    bool       // this step starts from nothing, so it suits any tile
	members  [2][]int32 // the examples of each class
	booked   []float64  // the approximate weights
	previous []int32
	entries  [2]entry
	slack    simd.Slack

	terms [2][simd.Levels][]uint32 // working memory: by sign, then power
	rows  []uint32
}

// entry is one step's change to one class: sums = keep*sums + unit*(credits - debits).
type entry struct {
	keep, unit      float32
	lowest          int // the counters' level of a term of one step
	debits, credits []batch
	drift           float64 // bounds the rounding error that the tiles' sums have gathered
}

// batch lists the examples that count 2^level each.
type batch struct {
	level int
	rows  []uint32
}

// advance makes the step that leads to the round's weights.
func (l *ledger) advance(r *round, fresh bool) {
	// Rounding errors fade as the sums are scaled down, but nothing guarantees that.
	l.fresh = fresh || l.entries[0].drift+l.entries[1].drift > 1e-4*Unit || !l.classesHold(r.weights)
	l.step++
	if l.fresh {
		l.restart(r.weights)
	}
	size := stepSize(r.weights, looseness[r.Loss]*float64(r.Total.Pos+r.Total.Neg))
	l.rows = l.rows[:0]
	for class, total := range [...]int64{r.Total.Pos, r.Total.Neg} {
		l.book(class, r.weights, size)
		l.slack.Total[class] = roundedDown(total)
	}
	l.rows = append(l.rows, make([]uint32, simd.Lookahead)...)
	// The list may have moved while it grew.
	at := 0
	for class := range l.entries {
		for _, batches := range [...][]batch{l.entries[class].debits, l.entries[class].credits} {
			for i := range batches {
				batches[i].rows = l.rows[at : at+len(batches[i].rows)]
				at += len(batches[i].rows)
			}
		}
	}
	copy(l.previous, r.weights)
}

// classesHold is false when an example that had no weight, and so no class, turns out negative.
func (l *ledger) classesHold(weights []int32) bool {
	return l.booked != nil &&
		!slices.ContainsFunc(l.members[0], func(i int32) bool { return weights[i] < 0 }) &&
		!slices.ContainsFunc(l.members[1], func(i int32) bool { return weights[i] > 0 })
}

func (l *ledger) restart(weights []int32) {
	if l.booked == nil {
		l.booked, l.previous = make([]float64, len(weights)), make([]int32, len(weights))
	}
	clear(l.booked)
	// An example without weight keeps its class, so that its return needs no fresh step.
	classes := make([]uint32, len(weights))
	for _, i := range l.members[1] {
		classes[i] = 1
	}
	l.members = [2][]int32{l.members[0][:0], l.members[1][:0]}
	for i, w := range weights {
		if w != 0 {
			classes[i] = uint32(w) >> 31
		}
		l.members[classes[i]] = append(l.members[classes[i]], int32(i))
	}
}

// stepSize finds the step that leaves about `wrong` weight wrong. An example is off by half a
// step or so, unless it weighs less.
func stepSize(weights []int32, wrong float64) float64 {
	const smallest = 32 // keeps the counts within 31 bits
	size := max(smallest, int64(wrong/float64(len(weights))))
	for range 3 {
		var off int64
		for _, w := range weights {
			off += min(int64(max(w, -w)), size)
		}
		size = max(smallest, min(Unit, int64(float64(size)*wrong/float64(max(off, 1)))))
	}
	return float64(2 * size)
}

// factor is the median ratio of new to old weight over some examples that are heavy enough to matter.
func (l *ledger) factor(sign int32, weights []int32, size float64) float64 {
	ratios := make([]float64, 0, 256)
	for i := 0; i < len(weights); i += 1 + len(weights)/cap(ratios) {
		if old := float64(sign * l.previous[i]); old > 4*size {
			ratios = append(ratios, float64(sign*weights[i])/old)
		}
	}
	if len(ratios) == 0 {
		return 1
	}
	slices.Sort(ratios)
	return max(0, min(ratios[len(ratios)/2], 4))
}

func (l *ledger) book(class int, weights []int32, size float64) {
	e, sign := &l.entries[class], int32(1-2*class)
	e.keep = 0
	if !l.fresh {
		e.keep = float32(l.factor(sign, weights, size))
	}
	size = float64(float32(size))
	keep, perStep := float64(e.keep), 1/size
	var over, under, kept float64
	var steps uint64
	for _, i := range l.members[class] {
		booked := keep * l.booked[i]
		kept += math.Abs(booked)
		weight := float64(sign * weights[i])
		off := (weight - booked) * perStep
		for least := firstTerm; math.Abs(off) >= least; least = furtherTerm {
			power := bits.Len64(uint64(math.Abs(off)*(4.0/3))) - 1 // the nearest power of two
			term, credit := math.Copysign(float64(int64(1)<<power), off), 1-math.Float64bits(off)>>63
			l.terms[credit][power] = append(l.terms[credit][power], uint32(i)*simd.RowUnits)
			off, booked, steps = off-term, booked+term*size, steps+1<<power
		}
		l.booked[i] = booked
		over, under = over+max(booked-weight, 0), under+max(weight-booked, 0)
	}
	// Counts end at the top level, so that they read as signed numbers.
	e.lowest = simd.Levels - 1 - bits.Len64(steps)
	e.unit = float32(math.Ldexp(size, -e.lowest))
	e.debits = l.batches(e.debits[:0], &l.terms[0], e.lowest, len(weights))
	e.credits = l.batches(e.credits[:0], &l.terms[1], e.lowest, len(weights))

	// A fold rounds four times, each by at most 2^-24 of the magnitudes involved.
	e.drift = keep*e.drift + (kept+keep*e.drift+float64(steps)*size)/(1<<22) + 1
	const margin = 512 // for rounding the slack itself, and its sum with a bin's weight
	l.slack.Over[class], l.slack.Under[class] = float32(over+e.drift+margin), float32(under+e.drift+margin)
}

// batches moves terms to the list of rows, padded with the tiles' row of zeros.
func (l *ledger) batches(batches []batch, terms *[simd.Levels][]uint32, lowest, examples int) []batch {
	for power, rows := range terms {
		if len(rows) == 0 {
			continue
		}
		for len(rows)%simd.RowBlock != 0 {
			rows = append(rows, uint32(simd.Padded(examples))*simd.RowUnits)
		}
		l.rows = append(l.rows, rows...)
		batches = append(batches, batch{lowest + power, rows})
		terms[power] = rows[:0]
	}
	return batches
}

func roundedDown(x int64) float32 {
	f := float32(x)
	if int64(f) > x {
		return math.Nextafter32(f, 0)
	}
	return f
}
