package sim

import (
	"math"
	"math/rand/v2"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// Each use of random numbers has its own stream.
const (
	streamItems = iota + 1
	streamRounds
	streamWorkers
	streamErrors
)

// keyedRandom draws numbers that depend on a key and not on the order of drawing,
// so that two policies meet the same noise (common random numbers).
type keyedRandom struct {
	seed   uint64
	source *rand.PCG
	random *rand.Rand
}

func newKeyedRandom(seed uint64) keyedRandom {
	source := new(rand.PCG)
	return keyedRandom{seed, source, rand.New(source)}
}

func (k keyedRandom) at(stream, a, b int) *rand.Rand {
	const golden = 0x9e3779b97f4a7c15 // This spreads neighbouring keys over all bits.
	k.source.Seed((k.seed<<3|uint64(stream))*golden, (uint64(a)<<32|uint64(b))*golden)
	return k.random
}

// factor is log-normal, with mean 1 and the spread as its standard deviation.
func (k keyedRandom) factor(spread float64, stream, a, b int) float64 {
	if spread == 0 {
		return 1
	}
	variance := math.Log1p(spread * spread)
	return math.Exp(math.Sqrt(variance)*k.at(stream, a, b).NormFloat64() - variance/2)
}

// costs is a workload whose random variation has been drawn.
type costs struct {
	Workload
	random keyedRandom
	rounds []float64 // This is each round's time for all items.
	before []float64 // This is the share of a round's time that comes before each range of items.
}

// unevenRanges is how many ranges of items differ in cost, unless the workload lists them.
const unevenRanges = 1024

func newCosts(w Workload, seed uint64) *costs {
	c := &costs{Workload: w, random: newKeyedRandom(seed), rounds: make([]float64, w.Rounds)}
	for i := range c.rounds {
		c.rounds[i] = w.Round * orOne(w.RoundCosts, i) * c.random.factor(w.RoundSpread, streamRounds, i, 0)
	}
	ranges := len(w.ItemCosts)
	if ranges == 0 {
		ranges = min(w.Items, unevenRanges)
	}
	c.before = make([]float64, ranges+1)
	for i := range ranges {
		c.before[i+1] = c.before[i] + orOne(w.ItemCosts, i)*c.random.factor(w.ItemSpread, streamItems, i, 0)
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
	return c.random.factor(spread, streamWorkers, rank, round)
}

// predicted is the time, with its prediction error, that a policy is told for the items from first on.
func (c *costs) predicted(seconds float64, first, round int) float64 {
	if c.PredictionError == 0 {
		return seconds
	}
	off := c.PredictionError * (2*c.random.at(streamErrors, first, round).Float64() - 1)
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
	return measure.Sum(c.rounds) + float64(preparations)*c.Prepare + float64(c.Rounds)*c.Apply
}
