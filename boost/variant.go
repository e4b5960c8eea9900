package boost

import (
	"math"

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
	// minError keeps the vote of a perfect stump finite.
	minError = 1e-10
	// minVote is about the resolution of the integer weights. A smaller vote is chance.
	minVote = 2e-9
)

// appendVotes appends what each leaf adds to the score to an empty list. Which side of a stump is positive
// in discrete boosting was settled by the search, on integer weights.
func (v Variant) appendVotes(votes []float64, leaves []mass, aboveIsPositive bool, examples int) []float64 {
	wrong := 0.0
	for leaf, m := range leaves {
		switch v {
		case Gentle:
			votes = append(votes, (m.pos-m.neg)/max(m.pos+m.neg, math.SmallestNonzeroFloat64))
		case Real:
			smoothing := 1 / float64(2*examples)
			votes = append(votes, portable.Log((m.pos+smoothing)/(m.neg+smoothing))/2)
		default:
			positive := m.pos > m.neg
			if len(leaves) == 2 {
				positive = aboveIsPositive == (leaf == 1)
			}
			votes = append(votes, float64(2*bit(positive)-1))
			wrong += m.mistakes(votes[leaf])
		}
	}
	if v == Discrete {
		wrong = max(minError, min(wrong, 0.5))
		for leaf := range votes {
			votes[leaf] *= portable.Log((1-wrong)/wrong) / 2
		}
	}
	return votes
}
