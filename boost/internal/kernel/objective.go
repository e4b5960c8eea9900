package kernel

import (
	"cmp"
	"math"
	"math/big"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// Objective ranks cuts under one round's weights, without rounding error.
type Objective struct {
	Loss  simd.Loss
	Total Tally
}

// Better reports whether a beats b: by loss, then feature, then pivot.
func (o Objective) Better(a, b Cut) bool {
	return cmp.Or(o.Compare(a.Below, b.Below), cmp.Compare(a.Feature, b.Feature), cmp.Compare(a.Pivot, b.Pivot)) < 0
}

// Compare orders the losses of the cuts that have a and b on one side.
func (o Objective) Compare(a, b Tally) int {
	if a == b {
		return 0
	}
	lossA, lossB := o.value(a), o.value(b)
	if o.Loss == simd.Error || math.Abs(lossA-lossB) > 1e-12*lossA || lossA == 0 {
		return cmp.Compare(lossA, lossB)
	}
	if o.Loss == simd.Squared {
		return o.squaredLoss(a).Cmp(o.squaredLoss(b))
	}
	restA, restB := o.Total.Minus(a), o.Total.Minus(b)
	return compareRootSums(a.Pos*a.Neg, restA.Pos*restA.Neg, b.Pos*b.Neg, restB.Pos*restB.Neg)
}

// value is the loss: exact for Error, and within a few units in the last place otherwise.
func (o Objective) value(side Tally) float64 {
	rest := o.Total.Minus(side)
	product := func(t Tally) float64 { return float64(t.Pos * t.Neg) }
	switch o.Loss {
	case simd.Error:
		return float64(min(side.Pos+rest.Neg, side.Neg+rest.Pos))
	case simd.Squared:
		return product(side)/float64(max(side.Pos+side.Neg, 1)) + product(rest)/float64(max(rest.Pos+rest.Neg, 1))
	default:
		return math.Sqrt(product(side)) + math.Sqrt(product(rest))
	}
}

// limit is the largest estimate that a cut as good as this one can have.
func (o Objective) limit(side Tally) float32 { return float32(o.value(side) * (1 + simd.Tolerance)) }

// estimate is the loss in the arithmetic of the bounds.
func (o Objective) estimate(side Tally) float32 {
	rest := o.Total.Minus(side)
	return o.Loss.Estimate(float32(side.Pos), float32(side.Neg), float32(rest.Pos), float32(rest.Neg))
}

// bound is a lower bound on the loss of a cut whose lower side has class weights between from and to. As in
// simd.BinBounds, the loss over that box is least at one of its two purest corners. The tallies are exact, so only
// the estimate rounds, by less than simd.Tolerance.
func (o Objective) bound(from, to Tally) float32 {
	return min(o.estimate(Tally{from.Pos, to.Neg}), o.estimate(Tally{to.Pos, from.Neg}))
}

func (o Objective) squaredLoss(side Tally) *big.Rat {
	term := func(t Tally) *big.Rat { return big.NewRat(t.Pos*t.Neg, max(t.Pos+t.Neg, 1)) }
	return new(big.Rat).Add(term(side), term(o.Total.Minus(side)))
}

// compareRootSums orders √a+√b and √c+√d, by squaring until no root is left.
func compareRootSums(a, b, c, d int64) int {
	times := func(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }
	four := big.NewInt(4)
	// The squares differ by gap + √x - √y.
	gap := big.NewInt(a + b - c - d)
	x, y := times(four, times(big.NewInt(a), big.NewInt(b))), times(four, times(big.NewInt(c), big.NewInt(d)))
	sign := 1
	if gap.Sign() < 0 {
		sign, x, y = -1, y, x
	}
	// Now both |gap| + √x and √y are positive, and their squares differ by 2|gap|√x - rest.
	gapSquared := times(gap, gap)
	rest := new(big.Int).Sub(y, new(big.Int).Add(x, gapSquared))
	if rest.Sign() < 0 {
		return sign
	}
	return sign * times(four, times(gapSquared, x)).Cmp(times(rest, rest))
}
