package boost

import (
	"math"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/table"
)

// sides is the weight by side, below first, and then by class, negative first.
type sides [2][2]float64

func (s sides) loss(variant Variant) (loss float64) {
	if variant == Discrete {
		return min(s[0][0]+s[1][1], s[0][1]+s[1][0])
	}
	for _, side := range s {
		if variant == Real {
			loss += math.Sqrt(side[0] * side[1])
		} else if side[0]+side[1] > 0 {
			loss += side[0] * side[1] / (side[0] + side[1])
		}
	}
	return loss
}

// bruteForce is one class's boosting in float64, with no code from the search.
type bruteForce struct {
	*Rows
	variant Variant
	class   int
	scores  []float64
}

func (b *bruteForce) weights() []float64 {
	weights, sum := make([]float64, len(b.Labels)), 0.0
	for i, label := range b.Labels {
		if weights[i] = math.Exp(b.scores[i] * float64(1-2*bit(label == b.class))); b.Weights != nil {
			weights[i] *= b.Weights[i]
		}
		sum += weights[i]
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}

func (b *bruteForce) split(weights, cells []float64, isBelow func(cell float64) bool) (s sides) {
	for i, cell := range cells {
		s[bit(!isBelow(cell))][bit(b.Labels[i] == b.class)] += weights[i]
	}
	return s
}

// leastLoss tries every threshold or set of categories, with the missing values on either side.
func (b *bruteForce) leastLoss(weights []float64, column int) float64 {
	cells, least := b.Table.Values(column), math.Inf(1)
	try := func(isBelow func(float64) bool) {
		for _, missingBelow := range []bool{false, true} {
			least = min(least, b.split(weights, cells, func(cell float64) bool {
				return math.IsNaN(cell) && missingBelow || !math.IsNaN(cell) && isBelow(cell)
			}).loss(b.variant))
		}
	}
	if categories := b.Table.Columns[column].Categories; categories != nil {
		for set := range 1 << len(categories) {
			try(func(cell float64) bool { return set>>int(cell)&1 == 1 })
		}
		return least
	}
	for _, pivot := range slices.Compact(slices.Sorted(slices.Values(cells))) {
		try(func(cell float64) bool { return cell < pivot })
	}
	return least
}

// check makes sure that a stump is the best among the columns that are not retired, and adds its votes.
func (b *bruteForce) check(t *testing.T, s Stump, retired map[int]bool) (column int) {
	t.Helper()
	column = slices.IndexFunc(b.Table.Columns, func(c table.Column) bool { return c.Name == *s.Feature.Column })
	isBelow := func(cell float64) bool {
		switch {
		case math.IsNaN(cell):
			return s.Missing == Below
		case s.Categories != nil:
			return slices.Contains(s.Categories, b.Table.Columns[column].Categories[int(cell)])
		}
		return min(cell, math.Nextafter(math.MaxFloat64, 0)) < s.Threshold // as docs/formats.md says of infinity
	}
	weights, cells := b.weights(), b.Table.Values(column)
	got, wrong := b.split(weights, cells, isBelow), 0.0
	for other := range b.Table.Columns {
		if least := b.leastLoss(weights, other); !retired[other] && least < got.loss(b.variant)-1e-6 {
			t.Fatalf("%+v on column %d has a loss of %v, and column %d has %v",
				s, column, got.loss(b.variant), other, least)
		}
	}
	votes := [...]float64{s.Below, s.Above}
	for side, vote := range votes {
		wrong += got[side][bit(vote <= 0)]
	}
	for side, vote := range votes {
		negative, positive, smoothing := got[side][0], got[side][1], 0.5/float64(len(cells))
		want := map[Variant]float64{
			Discrete: math.Copysign(math.Log((1-wrong)/wrong)/2, vote),
			Gentle:   (positive - negative) / (positive + negative),
			Real:     math.Log((positive+smoothing)/(negative+smoothing)) / 2,
		}[b.variant]
		if s.Below != s.Above && math.Abs(vote-want) > 1e-9 || math.Abs(s.Error-wrong) > 1e-9 {
			t.Fatalf("%+v: want a vote of %v and an error of %v", s, want, wrong)
		}
	}
	for i, cell := range cells {
		b.scores[i] += votes[bit(!isBelow(cell))]
	}
	return column
}
