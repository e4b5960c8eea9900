package kernel

import (
	"cmp"
	"slices"
)

// Codes is the number of values that a categorical feature can have.
const Codes = 256

// CodeSet has bit c%32 of word c/32 set for each code c in it.
type CodeSet [Codes / 32]uint32

// Has reports whether the code is in the set.
func (s *CodeSet) Has(code uint8) bool { return s[code/32]>>(code%32)&1 != 0 }

// SetCut puts the examples whose code is in Set below. Its Pivot means nothing.
type SetCut struct {
	Cut
	Set CodeSet
}

// histogram is the weight of each code in the positive class, then in the negative.
type histogram [2][Codes]int32

func (h *histogram) tally(code uint8) Tally { return Tally{int64(h[0][code]), int64(h[1][code])} }

// comparePurity orders codes by the positive share of their weight, which is a half without any.
func comparePurity(a, b Tally) int {
	a, b = cmp.Or(a, Tally{1, 1}), cmp.Or(b, Tally{1, 1})
	return cmp.Compare(a.Pos*b.Neg, b.Pos*a.Neg)
}

// bestSet returns a feature's best set of codes. Every loss is concave, so that set holds the codes below some
// purity, and it is enough to try the prefixes of the codes in order of purity.
func (o Objective) bestSet(feature int, h *histogram) SetCut {
	var order [Codes]uint8
	for code := range order {
		order[code] = uint8(code)
	}
	slices.SortFunc(order[:], func(a, b uint8) int { return comparePurity(h.tally(a), h.tally(b)) })
	best, cut := SetCut{Cut: Constant}, SetCut{Cut: Cut{Feature: feature}}
	for i, code := range order[:Codes-1] {
		cut.Set[code/32] |= 1 << (code % 32)
		cut.Below = cut.Below.Plus(h.tally(code))
		if comparePurity(h.tally(code), h.tally(order[i+1])) < 0 && o.Compare(cut.Below, best.Below) < 0 {
			best = cut
		}
	}
	return best
}

// boundSets returns a lower bound on the loss of any set, without sorting. Invariants:
//   - The codes go into buckets by purity. Adding a bucket's codes in order of purity traces a convex path in the
//     plane of the two classes' weights, and the best set is a point on such a path.
//   - The path stays within a triangle: its two ends, and the apex where lines of the bucket's least and greatest
//     purity meet. A concave loss is least at a corner of that triangle.
//   - The corners are exact integers. Only their losses are rounded, by less than simd.Tolerance.
func (o Objective) boundSets(h *histogram) float32 {
	const buckets = 16
	var pos, mass [2 * buckets]int64 // Purely positive codes land in an extra bucket, which has no cut inside.
	for code := range Codes {
		p, m := int64(h[0][code]), int64(h[0][code])+int64(h[1][code])
		// Such quotients are whole or at least 2^-31 from it, so rounding does not change the bucket.
		bucket := int(float64(buckets*p)/float64(max(m, 1))) % len(pos)
		pos[bucket], mass[bucket] = pos[bucket]+p, mass[bucket]+m
	}
	// The corners' weights are multiplied by buckets, which keeps the apex whole.
	at := func(below Tally) float32 {
		rest := Tally{buckets * o.Total.Pos, buckets * o.Total.Neg}.Minus(below)
		return o.Loss.Estimate(float32(below.Pos)/buckets, float32(below.Neg)/buckets,
			float32(rest.Pos)/buckets, float32(rest.Neg)/buckets)
	}
	var from Tally
	least := at(from)
	for k := range int64(buckets) {
		if mass[k] > 0 {
			reach := (k+1)*mass[k] - buckets*pos[k]
			apex := from.Plus(Tally{reach * k, reach * (buckets - k)})
			from = from.Plus(Tally{buckets * pos[k], buckets * (mass[k] - pos[k])})
			least = min(least, at(apex), at(from))
		}
	}
	return least
}
