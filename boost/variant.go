package boost

import (
	"fmt"
	"math"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/portable"
)

// Variant is a kind of AdaBoost.
type Variant string

const (
	// Discrete minimises the weighted error ε, and votes ±½ ln((1-ε)/ε).
	Discrete Variant = "discrete"
	// Real minimises the sum of √(W₊W₋) over the sides, and votes half the smoothed log-odds.
	Real Variant = "real"
	// Gentle minimises the weighted squared error, and votes the weighted mean label.
	Gentle Variant = "gentle"
)

func (v Variant) loss() (simd.Loss, error) {
	switch v {
	case Discrete:
		return simd.Error, nil
	case Real:
		return simd.Root, nil
	case Gentle:
		return simd.Squared, nil
	}
	return 0, fmt.Errorf("unknown variant %q: choose discrete, real or gentle", v)
}

// mass is the weight of each class on one side.
type mass struct{ pos, neg float64 }

// mistakes is the weight that a vote gets wrong.
func (m mass) mistakes(vote float64) float64 {
	if vote > 0 {
		return m.neg
	}
	return m.pos
}

const (
	// leastError keeps the vote of a perfect stump finite.
	leastError = 1e-10
	// leastVote is about the resolution of the integer weights. A smaller vote is chance.
	leastVote = 2e-9
)

// votes returns what the two sides add to the score. Which side is positive in discrete boosting
// was settled by the search, on integer weights.
func (v Variant) votes(below, above mass, aboveIsPositive bool, examples int) (voteBelow, voteAbove float64) {
	switch v {
	case Gentle:
		mean := func(m mass) float64 { return (m.pos - m.neg) / max(m.pos+m.neg, math.SmallestNonzeroFloat64) }
		return mean(below), mean(above)
	case Real:
		smoothing := 1 / float64(2*examples)
		logOdds := func(m mass) float64 { return portable.Log((m.pos+smoothing)/(m.neg+smoothing)) / 2 }
		return logOdds(below), logOdds(above)
	}
	wrong, sign := below.pos+above.neg, 1.0
	if !aboveIsPositive {
		wrong, sign = below.neg+above.pos, -1
	}
	wrong = max(leastError, min(wrong, 0.5))
	vote := sign * portable.Log((1-wrong)/wrong) / 2
	return -vote, vote
}
