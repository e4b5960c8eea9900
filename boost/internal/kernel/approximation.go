package kernel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// looseness is the share of the weight that the approximation may get wrong, for each loss. More makes
// the bounds cheaper and weaker.
var looseness = [...]float64{simd.Error: 0.006, simd.Squared: 0.004, simd.Root: 0.004}

const (
	// An example's row is fetched from memory only for a correction of at least this many units.
	firstTerm = 2.0
	// Further terms find the row in the cache, so smaller ones pay.
	furtherTerm = 1.0
)

// approximation keeps approximate weights, whose sums over bins the tiles hold.
//
// A round of boosting multiplies most weights of a class by the same factor. So each step scales a class's sums,
// and corrects only the examples that are then far off, by a few powers of two. The remaining error widens the
// bounds, and is corrected once it has grown. Invariants:
//   - A tile that has applied every step since the last fresh one holds the sums of the approximate weights, to
//     within the class's drift. Any tile can apply a fresh step.
//   - slack.Over and slack.Under are at least the total by which a class's approximate weights lie above and below
//     the true ones, plus the drift. So they cover the error of a sum over any set of examples.
//   - Rounding may only widen the slack or lower slack.Total, both of which lower the bounds.
type approximation struct {
	step     int
	fresh    bool       // whether this step starts from zero
	members  [2][]int32 // the examples of each class
	weights  []float64  // the approximate weights, without their signs
	previous []int32    // the true weights at the last step
	updates  [2]classUpdate
	slack    simd.Slack

	terms [2][simd.Levels][]uint32 // working memory: by sign, then power
	rows  []uint32
}

// classUpdate is one step's change to one class: sums = keep*sums + unit*(added - subtracted).
type classUpdate struct {
	keep, unit        float32
	lowest            int // the counters' level of a term of one unit
	subtracted, added []batch
	drift             float64 // a bound on the rounding error that the tiles' sums have gathered
}

// batch lists the examples that count 2^level each.
type batch struct {
	level int
	rows  []uint32
}

// advance makes the step that leads to the round's weights.
func (a *approximation) advance(r *round, fresh bool) {
	// Rounding errors fade as the sums are scaled down, but nothing guarantees that.
	a.fresh = fresh || a.updates[0].drift+a.updates[1].drift > 1e-4*Unit || !a.classesHold(r.weights)
	a.step++
	if a.fresh {
		a.restart(r.weights)
	}
	size := stepSize(r.weights, looseness[r.Loss]*float64(r.Total.Pos+r.Total.Neg))
	a.rows = a.rows[:0]
	for class, total := range [...]int64{r.Total.Pos, r.Total.Neg} {
		a.updateClass(class, r.weights, size)
		a.slack.Total[class] = roundedDown(total)
	}
	a.rows = append(a.rows, make([]uint32, simd.Lookahead)...)
	// The list may have moved while it grew.
	at := 0
	for class := range a.updates {
		for _, batches := range [...][]batch{a.updates[class].subtracted, a.updates[class].added} {
			for i := range batches {
				batches[i].rows = a.rows[at : at+len(batches[i].rows)]
				at += len(batches[i].rows)
			}
		}
	}
	copy(a.previous, r.weights)
}

// classesHold is false when an example that had no weight, and so no class, turns out negative.
func (a *approximation) classesHold(weights []int32) bool {
	return a.weights != nil &&
		!slices.ContainsFunc(a.members[0], func(i int32) bool { return weights[i] < 0 }) &&
		!slices.ContainsFunc(a.members[1], func(i int32) bool { return weights[i] > 0 })
}

func (a *approximation) restart(weights []int32) {
	if a.weights == nil {
		a.weights, a.previous = make([]float64, len(weights)), make([]int32, len(weights))
	}
	clear(a.weights)
	// An example without weight keeps its class, so that its return needs no fresh step.
	classes := make([]uint32, len(weights))
	for _, i := range a.members[1] {
		classes[i] = 1
	}
	a.members = [2][]int32{a.members[0][:0], a.members[1][:0]}
	for i, w := range weights {
		if w != 0 {
			classes[i] = uint32(w) >> 31
		}
		a.members[classes[i]] = append(a.members[classes[i]], int32(i))
	}
}

// stepSize finds the unit of correction that leaves a total error of about `wrong`. An example is off by half a
// unit or so, unless it weighs less.
func stepSize(weights []int32, wrong float64) float64 {
	const smallest = 32 // This keeps the counts within 31 bits.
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
func (a *approximation) factor(sign int32, weights []int32, size float64) float64 {
	ratios := make([]float64, 0, 256)
	for i := 0; i < len(weights); i += 1 + len(weights)/cap(ratios) {
		if old := float64(sign * a.previous[i]); old > 4*size {
			ratios = append(ratios, float64(sign*weights[i])/old)
		}
	}
	if len(ratios) == 0 {
		return 1
	}
	slices.Sort(ratios)
	return max(0, min(ratios[len(ratios)/2], 4))
}

// updateClass makes one class's update for this step, in units of size, and sets its slack.
func (a *approximation) updateClass(class int, weights []int32, size float64) {
	u, sign := &a.updates[class], int32(1-2*class)
	u.keep = 0
	if !a.fresh {
		u.keep = float32(a.factor(sign, weights, size))
	}
	size = float64(float32(size))
	keep, perStep := float64(u.keep), 1/size
	var over, under, kept float64
	var steps uint64
	for _, i := range a.members[class] {
		approx := keep * a.weights[i]
		kept += math.Abs(approx)
		weight := float64(sign * weights[i])
		off := (weight - approx) * perStep
		for least := firstTerm; math.Abs(off) >= least; least = furtherTerm {
			power := bits.Len64(uint64(math.Abs(off)*(4.0/3))) - 1 // the nearest power of two
			term, positive := math.Copysign(float64(int64(1)<<power), off), 1-math.Float64bits(off)>>63
			a.terms[positive][power] = append(a.terms[positive][power], uint32(i)*simd.RowUnits)
			off, approx, steps = off-term, approx+term*size, steps+1<<power
		}
		a.weights[i] = approx
		over, under = over+max(approx-weight, 0), under+max(weight-approx, 0)
	}
	// Counts end at the top level, so that they read as signed numbers.
	u.lowest = simd.Levels - 1 - bits.Len64(steps)
	u.unit = float32(math.Ldexp(size, -u.lowest))
	u.subtracted = a.batches(u.subtracted[:0], &a.terms[0], u.lowest, len(weights))
	u.added = a.batches(u.added[:0], &a.terms[1], u.lowest, len(weights))

	// A fold rounds four times, each by at most 2^-24 of the magnitudes involved.
	u.drift = keep*u.drift + (kept+keep*u.drift+float64(steps)*size)/(1<<22) + 1
	const margin = 512 // This covers the rounding of the slack itself, and of its sum with a bin's weight.
	a.slack.Over[class], a.slack.Under[class] = float32(over+u.drift+margin), float32(under+u.drift+margin)
}

// batches moves terms to the list of rows, padded with the tiles' row of zeros.
func (a *approximation) batches(batches []batch, terms *[simd.Levels][]uint32, lowest, examples int) []batch {
	for power, rows := range terms {
		if len(rows) == 0 {
			continue
		}
		for len(rows)%simd.RowBlock != 0 {
			rows = append(rows, uint32(simd.Padded(examples))*simd.RowUnits)
		}
		a.rows = append(a.rows, rows...)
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
