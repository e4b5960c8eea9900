package kernel

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// answer is a cut, told by the number of examples below it: pivots between the same values are alike.
type answer struct {
	Feature, Count int
	Below          Tally
}

func (d *table) answerOf(cut Cut) answer {
	a := answer{Feature: cut.Feature, Below: cut.Below}
	if cut.Feature >= 0 {
		for _, value := range d.columns[cut.Feature] {
			if value < cut.Pivot {
				a.Count++
			}
		}
	}
	return a
}

// bruteForce tries every cut, in the order of the tie rule. It also returns each feature's least loss.
func (d *table) bruteForce(loss simd.Loss, weights []int32, features []int32) (best answer, least []float64) {
	add := func(t *Tally, w int32) {
		if w > 0 {
			t.Pos += int64(w)
		} else {
			t.Neg += int64(-w)
		}
	}
	var total Tally
	for _, w := range weights {
		add(&total, w)
	}
	constant := roughLoss(loss, total, Tally{})
	best, least = answer{Feature: -1}, slices.Repeat([]float64{constant}, len(d.columns))
	bestLoss := constant
	for _, f := range slices.Sorted(slices.Values(features)) {
		values, order := d.columns[f], d.orders[f]
		var below, tried Tally
		for count := 1; count < len(order); count++ {
			if add(&below, weights[order[count-1]]); values[order[count-1]] == values[order[count]] || below == tried {
				continue
			}
			tried = below
			l := roughLoss(loss, total, below)
			least[f] = min(least[f], l)
			if l < bestLoss*(1-1e-13) ||
				l < bestLoss*(1+1e-13) && loss != simd.Error && exactOrder(loss, total, below, best.Below) < 0 {
				best, bestLoss = answer{int(f), count, below}, l
			}
		}
	}
	return best, least
}

func roughLoss(loss simd.Loss, total, side Tally) float64 {
	a, b, c, d := float64(side.Pos), float64(side.Neg), float64(total.Pos-side.Pos), float64(total.Neg-side.Neg)
	switch loss {
	case simd.Error:
		return min(a+d, b+c)
	case simd.Squared:
		return a*b/max(a+b, 1) + c*d/max(c+d, 1)
	}
	return math.Sqrt(a*b) + math.Sqrt(c*d)
}

// exactOrder compares in 512 bits. Unequal sums of two roots of 60-bit numbers differ by over 2^-300.
func exactOrder(loss simd.Loss, total, a, b Tally) int {
	if a == b || loss == simd.Error {
		return cmp.Compare(roughLoss(loss, total, a), roughLoss(loss, total, b))
	}
	number := func(x int64) *big.Float { return new(big.Float).SetPrec(512).SetInt64(x) }
	term := func(pos, neg int64) *big.Float {
		if loss == simd.Root {
			return number(0).Sqrt(number(pos * neg))
		}
		return number(0).Quo(number(pos*neg), number(max(pos+neg, 1)))
	}
	value := func(t Tally) *big.Float {
		return number(0).Add(term(t.Pos, t.Neg), term(total.Pos-t.Pos, total.Neg-t.Neg))
	}
	gap := number(0).Sub(value(a), value(b))
	if gap.MantExp(nil) < -400 {
		return 0
	}
	return gap.Sign()
}
