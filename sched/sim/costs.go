package sim

import (
	"math"
	"math/rand/v2"

	"github.com/gridboost/gridboost/sched"
)

// The streams of random numbers.
const (
	streamItems = iota + 1
	streamRounds
	streamWorkers
	streamErrors
)

// dice draws numbers that depend on what they are for, not on the order of drawing,
// so that two policies meet the same noise.
type dice struct {
	seed   uint64
	source *rand.PCG
	random *rand.Rand
}

func newDice(seed uint64) dice {
	source := new(rand.PCG)
	return dice{seed, source, rand.New(source)}
}

func (d dice) at(stream, a, b int) *rand.Rand {
	const golden = 0x9e3779b97f4a7c15 // spreads neighbouring numbers over all bits
	d.source.Seed((d.seed<<3|uint64(stream))*golden, (uint64(a)<<32|uint64(b))*golden)
	return d.random
}

// factor is log-normal, with mean 1 and the spread as its standard deviation.
func (d dice) factor(spread float64, stream, a, b int) float64 {
	if spread == 0 {
		return 1
	}
	variance := math.Log1p(spread * spread)
	return math.Exp(math.Sqrt(variance)*d.at(stream, a, b).NormFloat64() - variance/2)
}

// costs is a workload with its unevenness drawn.
type costs struct {
	Workload
	dice   dice
	rounds []float64 // the time for all items
	before []float64 // the share of that time which comes before each range of items
}

// unevenRanges is how many ranges of items differ in cost, unless the workload lists them.
const unevenRanges = 1024

func newCosts(w Workload, seed uint64) *costs {
	c := &costs{Workload: w, dice: newDice(seed), rounds: make([]float64, w.Rounds)}
	for i := range c.rounds {
		c.rounds[i] = w.Round * orOne(w.RoundCosts, i) * c.dice.factor(w.RoundSpread, streamRounds, i, 0)
	}
	ranges := len(w.ItemCosts)
	if ranges == 0 {
		ranges = min(w.Items, unevenRanges)
	}
	c.before = make([]float64, ranges+1)
	for i := range ranges {
		c.before[i+1] = c.before[i] + orOne(w.ItemCosts, i)*c.dice.factor(w.ItemSpread, streamItems, i, 0)
	}
	for i := range c.before {
		c.before[i] /= c.before[ranges]
	}
	return c
}

func orOne(factors []float64, i int) float64 {
	if i < len(factors) {
		return factors[i]
	}
	return 1
}

func (c *costs) shareBefore(item int) float64 {
	ranges := len(c.before) - 1
	place := float64(item) * float64(ranges) / float64(c.Items)
	i := min(int(place), ranges-1)
	return c.before[i] + (place-float64(i))*(c.before[i+1]-c.before[i])
}

// seconds is the time for a span in a round, counted from 0.
func (c *costs) seconds(span sched.Span, round int, prepared bool) float64 {
	seconds := c.rounds[round] * (c.shareBefore(span.To) - c.shareBefore(span.From))
	if !prepared {
		seconds += c.Prepare * float64(span.Len()) / float64(c.Items)
	}
	return seconds
}

// noise is a worker's factor in a round. Preparing takes as long as many rounds, and averages theirs.
func (c *costs) noise(spread float64, rank, round int, prepared bool) float64 {
	if !prepared {
		spread /= math.Sqrt(1 + c.Prepare/c.Round)
	}
	return c.dice.factor(spread, streamWorkers, rank, round)
}

// misjudged is the time that a policy is told of the items from first on.
func (c *costs) misjudged(seconds float64, first, round int) float64 {
	if c.PredictionError == 0 {
		return seconds
	}
	off := c.PredictionError * (2*c.dice.at(streamErrors, first, round).Float64() - 1)
	if off < 0 {
		return seconds / (1 - off)
	}
	return seconds * (1 + off)
}

func (c *costs) sequential() float64 {
	preparations := 1
	if c.Kind == Queries {
		preparations = c.Rounds
	}
	return sum(c.rounds) + float64(preparations)*c.Prepare + float64(c.Rounds)*c.Apply
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
