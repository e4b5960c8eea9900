package boost

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/portable"
)

// setInitialWeights replaces the equal weights at the start, unless it is given none.
func (b *Booster) setInitialWeights(weights []float64) {
	if weights == nil {
		return
	}
	sum := 0.0
	for i, w := range weights {
		b.weights[i], sum = w, sum+w
	}
	b.normalize(sum)
	b.startSearch()
}

// masses is the weight of each class in each leaf of the tree.
func (b *Booster) masses() []mass {
	sums := make([][2]float64, 2*len(b.tree.nodes))
	for i, w := range b.weights {
		sums[b.tree.leaves[i]][bit(b.positive[i])] += w
	}
	masses := make([]mass, len(sums))
	for leaf, sum := range sums {
		masses[leaf] = mass{pos: sum[1], neg: sum[0]}
	}
	return masses
}

// reweigh adds the leaves' votes to the scores, and returns the training error.
func (b *Booster) reweigh(votes []float64) (trainError float64) {
	factors := make([][2]float64, len(votes))
	for leaf, vote := range votes {
		factors[leaf] = [2]float64{portable.Exp(vote), portable.Exp(-vote)}
	}
	wrong, sum := 0, 0.0
	for i, leaf := range b.tree.leaves {
		class := bit(b.positive[i])
		b.weights[i] = float64(b.weights[i] * factors[leaf][class]) // The conversion prevents a fused multiply-add.
		sum += b.weights[i]
		b.scores[i] += votes[leaf]
		wrong += bit(b.scores[i] > 0) ^ class
	}
	b.normalize(sum)
	return float64(wrong) / float64(len(b.weights))
}

// normalize scales the weights to a sum of 1.
func (b *Booster) normalize(sum float64) {
	const floor = 1e-250 // A weight of zero could never grow again.
	for i, w := range b.weights {
		if w /= sum; w < floor {
			w = floor
		}
		b.weights[i] = w
	}
	b.minWeight = 0
	if b.settings.Trim > 0 {
		b.minWeight = trimThreshold(b.weights, b.settings.Trim)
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

// startSearch rounds the weights of the examples that take part in it.
func (b *Booster) startSearch() {
	var total Tally
	for i, w := range b.weights {
		sign, included := 2*bit(b.positive[i])-1, bit(w >= b.minWeight && b.tree.includes(i))
		b.round.Weights[i] = int32(float64(w*kernel.Unit)+0.5) * int32(sign*included)
		total.Add(b.round.Weights[i])
	}
	b.round.Number++
	b.round.objective.Total = total
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
