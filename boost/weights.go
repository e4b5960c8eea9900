package boost

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/portable"
)

// setInitialWeights replaces the equal weights at the start, unless it is given none.
func (b *Booster) setInitialWeights(weights []float64) {
	if weights == nil {
		return
	}
	sum := 0.0
	for i, w := range weights {
		b.examples.Weights[i], sum = w, sum+w
	}
	b.normalize(sum)
	b.startSearch()
}

// weighLeaves fills b.masses. Where there are only stumps, the leaves are the sides of the latest split.
func (b *Booster) weighLeaves(sides *[2][2]float64) {
	sums := sides[:]
	if b.tree.leaves != nil {
		sums = make([][2]float64, 2*len(b.tree.nodes))
		for i, leaf := range b.tree.leaves {
			sums[leaf][b.examples.Positive.At(i)] += b.examples.Weights[i]
		}
	}
	b.masses = b.masses[:0]
	for _, sum := range sums {
		b.masses = append(b.masses, mass{pos: sum[1], neg: sum[0]})
	}
}

// reweigh adds the leaves' votes to the scores, and returns the training error. That is 0 if there are no scores.
func (b *Booster) reweigh(votes []float64) (trainError float64) {
	factors := make([][2]float64, 0, 2)
	for _, vote := range votes {
		factors = append(factors, [2]float64{portable.Exp(vote), portable.Exp(-vote)})
	}
	wrong, sum := 0, 0.0
	if b.tree.leaves == nil {
		sum, wrong = b.examples.Reweigh((*[2][2]float64)(factors), (*[2]float64)(votes))
	}
	for i, leaf := range b.tree.leaves {
		weight, mistake := b.examples.ReweighOne(i, &factors[leaf], votes[leaf])
		sum, wrong = sum+weight, wrong+mistake
	}
	b.normalize(sum)
	return float64(wrong) / float64(len(b.examples.Weights))
}

// normalize scales the weights to a sum of 1, and rounds them all.
func (b *Booster) normalize(sum float64) {
	b.round.objective.Total = b.examples.Normalize(sum)
	if b.settings.Trim > 0 && len(b.tree.nodes) == 0 {
		b.minWeight = trimThreshold(b.examples.Weights, b.settings.Trim)
	}
}

// trimThreshold is the least weight that stays when the lightest examples, up to that sum, are left out.
func trimThreshold(weights []float64, trimmed float64) (lightest float64) {
	for _, lightest = range slices.Sorted(slices.Values(weights)) {
		if trimmed -= lightest; trimmed < 0 {
			break
		}
	}
	return lightest
}

// startSearch leaves out the examples that are trimmed, or are in another leaf of the tree.
func (b *Booster) startSearch() {
	b.round.Number++
	if b.settings.Trim == 0 && len(b.tree.nodes) == 0 {
		return
	}
	rounded := b.round.Weights
	if len(b.tree.nodes) == 0 {
		var total Tally
		for i, w := range b.examples.Weights {
			rounded[i] *= int32(bit(w >= b.minWeight))
			total.Add(rounded[i])
		}
		b.round.objective.Total = total
		return
	}
	var signed, mass int64
	for i, searched, leaves := 0, b.tree.pending[0], b.tree.leaves[:len(rounded)]; i < len(rounded); i++ {
		w := b.atRoot[i] & -int32(bit(leaves[i] == searched))
		rounded[i], signed, mass = w, signed+int64(w), mass+int64(max(w, -w))
	}
	b.round.objective.Total.Pos, b.round.objective.Total.Neg = simd.ByClass(signed, mass)
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
