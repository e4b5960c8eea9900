package balance

import (
	"math"
	"slices"
)

// estimator holds a worker's recent times for an item, each relative to the round's mean. Dividing by
// the mean removes whatever makes a round long or short for all workers.
type estimator struct {
	samples []float64
	skip    bool // The first round after a move is no sample, as it still prepares items.
	excess  excess
	// noise is the mean deviation as last seen over enough samples. It outlives them, as a few
	// samples often agree by chance.
	noise float64
}

// excess is how much longer than a balanced round a worker has taken, since it last finished in time.
type excess struct{ rounds, sum, latest float64 }

const (
	leastSamples = 3
	mostSamples  = 24
	// A worker has changed speed when leastSamples in a row are off by this factor.
	speedChange = 1.25
)

func (e *estimator) add(sample float64) {
	if e.skip {
		e.skip = false
		return
	}
	if len(e.samples) == mostSamples {
		e.samples = slices.Delete(e.samples, 0, 1)
	}
	e.samples = append(e.samples, sample)
	if earlier := len(e.samples) - leastSamples; earlier > 0 {
		before, recent := median(e.samples[:earlier]), e.samples[earlier:]
		if slices.Min(recent) > before*speedChange || slices.Max(recent) < before/speedChange {
			e.samples = slices.Delete(e.samples, 0, earlier)
		}
	}
}

// estimate returns the median and its standard error.
func (e *estimator) estimate() (centre, standardError float64) {
	centre = median(e.samples)
	var deviation float64
	for _, sample := range e.samples {
		deviation += math.Abs(sample - centre)
	}
	n := float64(len(e.samples))
	if deviation /= n - 2; n >= 2*leastSamples {
		e.noise = deviation
	}
	// For normal noise, σ is 1.25 mean deviations and a median's error is 1.25σ/√n. A few samples
	// say little about σ, hence n-2.
	return centre, 1.57 * max(deviation, e.noise) / math.Sqrt(n)
}

func median(values []float64) float64 {
	var buffer [mostSamples]float64
	sorted := append(buffer[:0], values...)
	slices.Sort(sorted)
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// recentRounds is the workers' mean time for an item, in the latest rounds that were timed.
type recentRounds []float64

func (r *recentRounds) add(holdings []Holding) {
	const kept = 5
	var sum, timed float64
	for _, h := range holdings {
		if perItem := h.perItem(); perItem > 0 {
			sum, timed = sum+perItem, timed+1
		}
	}
	if timed > 0 {
		*r = append(slices.Delete(*r, 0, max(0, len(*r)-kept+1)), sum/timed)
	}
}

func (r recentRounds) latest() float64 { return r[len(r)-1] }

// typical is a median, so that one long round does not make every move look cheap.
func (r recentRounds) typical() float64 { return median(r) }
