package kernel

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// The looseness starts at firstLooseness. It stays within these limits, the lower of which
// is divided by the parts of the bins.
const firstLooseness, leastLooseness, mostLooseness = 0.004, 0.003, 0.006

// margin covers the rounding of the true weights, the total, the slack, and their sums with a bin's.
const margin = 640

// samples is the number of examples from which a round's common factors are estimated.
const samples = 256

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
	step   int
	planes simd.Planes
	// looseness is the share of the weight that may be wrong. More makes the bounds cheaper and weaker.
	looseness float64
	fresh     bool // whether this step starts from zero
	tracked   simd.Tracked
	previous  [samples]int32 // the sampled true weights at the last step
	updates   [2]classUpdate
	slack     simd.Slack

	// The rest is working memory.
	corrections *simd.Corrections
	terms       [2][2][simd.Levels][]uint32 // by class, then by whether they are subtracted, then by power
	rows        []uint32
}

// classUpdate is one step's change to one class: sums = keep*sums + unit*(added - subtracted).
type classUpdate struct {
	keep, unit        float32
	lowest            int // the counters' level of a term of one unit
	subtracted, added []batch
	drift             float64 // a bound on the rounding error that the tiles' sums have gathered
	mass              float64 // at least the sum of the approximate weights' magnitudes
}

// batch lists the examples that count 2^level each.
type batch struct {
	level int
	rows  []uint32
}

// advance makes the step that leads to the round's weights, for tiles with so many planes.
func (a *approximation) advance(r *round, planes simd.Planes, fresh bool) {
	a.planes = planes
	if a.step++; a.step == 1 {
		n := (len(r.weights) + simd.Lanes - 1) / simd.Lanes * simd.Lanes
		a.tracked = simd.Tracked{Approx: aligned[float32](n), Classes: make([]int8, n), Weights: r.weights[:n]}
		a.corrections, fresh, a.looseness = new(simd.Corrections), true, cmp.Or(a.looseness, firstLooseness)
	}
	// Rounding errors fade as the sums are scaled down, but nothing guarantees that.
	a.fresh = fresh || a.updates[0].drift+a.updates[1].drift > 2e-4*Unit
	unit := correctionUnit(r, a.looseness*float64(r.Total.Pos+r.Total.Neg))
	over, under, strayed := a.track(r, unit)
	if strayed {
		// An example without weight keeps its class, so that its return needs no fresh step.
		for i, w := range r.weights {
			if w != 0 {
				a.tracked.Classes[i] = int8(w >> 31)
			}
		}
		a.fresh = true
		over, under, _ = a.track(r, unit)
	}
	a.rows = a.rows[:0]
	for class, total := range [...]int64{r.Total.Pos, r.Total.Neg} {
		a.finishClass(class, len(r.weights), float64(unit))
		const widened = 1 + simd.TrackTolerance
		u := &a.updates[class]
		a.slack.Total[class] = roundedDown(total)
		a.slack.Over[class] = float32(over[class]*widened + u.drift + margin)
		a.slack.Under[class] = float32(under[class]*widened + u.drift + margin)
		u.mass = float64(total) + float64(a.slack.Over[class]) + float64(a.slack.Under[class])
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
}

// balance follows a search. Half the looseness makes bounds about a quarter dearer, and survivors a third fewer.
func (a *approximation) balance(spent roundCost) {
	const step = 1.2
	if parts := float64(a.planes.Parts()); spent.refining > 0.6*spent.bounding {
		a.looseness = max(a.looseness/step, leastLooseness/parts)
	} else {
		a.looseness = min(a.looseness*step, mostLooseness)
	}
}

// correctionUnit finds the unit that leaves a total error of about `wrong`. An example is off by a quarter of a unit
// or so, unless it weighs less. Its row is fetched from memory only if it is a whole unit off.
func correctionUnit(r *round, wrong float64) float32 {
	const smallest = 32 // This keeps the counts within 31 bits.
	size := max(smallest, int64(wrong/float64(len(r.weights))))
	for range 3 {
		_, off := r.isa.Capped(r.weights, int32(size))
		size = max(smallest, min(Unit, int64(float64(size)*wrong/float64(max(off, 1)))))
	}
	return float32(4 * size)
}

// setFactors scales each class by the median ratio of new to old weight, over samples that are heavy enough to matter.
func (a *approximation) setFactors(weights []int32, unit float32) {
	var buffers [2][samples]float32
	ratios := [2][]float32{buffers[0][:0], buffers[1][:0]}
	for k, i := 0, 0; i < len(weights); k, i = k+1, i+1+len(weights)/samples {
		if old := a.previous[k]; float32(max(old, -old)) > 2*unit && !a.fresh {
			class := uint32(old) >> 31
			ratios[class] = ratios[class][:len(ratios[class])+1]
			ratios[class][len(ratios[class])-1] = float32(weights[i]) / float32(old)
		}
		a.previous[k] = weights[i]
	}
	for class, some := range ratios {
		switch u := &a.updates[class]; {
		case a.fresh:
			u.keep = 0
		case len(some) == 0:
			u.keep = 1
		default:
			slices.Sort(some)
			u.keep = max(0, min(some[len(some)/2], 4))
		}
	}
}

// track moves the approximate weights, and lists the terms that do the same to the sums. It returns each class's
// remaining error, or that an example has changed its class, which spoils the step.
func (a *approximation) track(r *round, unit float32) (over, under [2]float64, strayed bool) {
	a.setFactors(r.weights, unit)
	c, keep := a.corrections, [2]float32{a.updates[0].keep, a.updates[1].keep}
	for first := 0; first < len(r.weights); first += simd.TrackBatch {
		if r.isa.Track(c, a.tracked, first, keep, unit); c.Strayed {
			a.terms = [2][2][simd.Levels][]uint32{}
			return over, under, true
		}
		for class := range over {
			over[class], under[class] = over[class]+c.Over[class], under[class]+c.Under[class]
		}
		a.addTerms(c.Rows[:c.Count], c.Units[:c.Count])
	}
	return over, under, false
}

// addTerms writes each correction as the fewest signed powers of two, its non-adjacent form. A pass takes one
// term from each, so that no branch depends on how many it has.
func (a *approximation) addTerms(rows []uint32, units []int32) {
	rowUnits := uint32(a.planes) * simd.RowUnits
	for len(rows) > 0 {
		left := 0
		units = units[:len(rows)]
		for i, row := range rows {
			power := bits.TrailingZeros32(uint32(units[i])|1<<31) % simd.Levels
			subtracted := units[i] >> power >> 1 & 1
			rest := units[i] - (1-2*subtracted)<<power
			terms := &a.terms[row&1][subtracted][power]
			*terms = append(*terms, row/simd.TrackUnits*rowUnits)
			if rows[left], units[left] = row, rest; rest != 0 {
				left++
			}
		}
		rows = rows[:left]
	}
}

// finishClass turns one class's terms into its update.
func (a *approximation) finishClass(class, examples int, unit float64) {
	u, terms := &a.updates[class], &a.terms[class]
	var steps uint64
	for power := range simd.Levels {
		steps += uint64(len(terms[0][power])+len(terms[1][power])) << power
	}
	// Counts end at the top level, so that they read as signed numbers.
	u.lowest = simd.Levels - 1 - bits.Len64(steps)
	u.unit = float32(math.Ldexp(unit, -u.lowest))
	u.subtracted = a.batches(u.subtracted[:0], &terms[1], u.lowest, examples)
	u.added = a.batches(u.added[:0], &terms[0], u.lowest, examples)

	// A fold and simd.Track each round by at most 2^-22 of the magnitudes involved. Flushing adds up to 4.
	keep := float64(u.keep)
	u.drift = keep*u.drift + (keep*(u.mass+u.drift)+float64(steps)*unit)/(1<<21) + 5
}

// batches moves terms to the list of rows, padded with the tiles' row of zeros.
func (a *approximation) batches(batches []batch, terms *[simd.Levels][]uint32, lowest, examples int) []batch {
	for power, rows := range terms {
		if len(rows) == 0 {
			continue
		}
		for len(rows)%simd.RowBlock != 0 {
			rows = append(rows, uint32(simd.Padded(examples)*int(a.planes))*simd.RowUnits)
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
