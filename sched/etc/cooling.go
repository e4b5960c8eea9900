package etc

import (
	"iter"
	"math"
	"math/bits"
)

const stepsPerBlock = 512

// cooling gives a falling temperature for each block of so many steps.
// If the time would run out first it follows the clock instead, so that the last round too ends cold.
func (s *search) cooling(steps int, hottest, coolest float64) iter.Seq[float64] {
	const grace = 0.05 // This share of the time may be lost before the clock takes over.
	return func(yield func(float64) bool) {
		began, blocks := s.used(), 1+steps/stepsPerBlock
		for block := 0; block < blocks && s.spend(stepsPerReading); block++ {
			progress := float64(block) / float64(blocks)
			if byClock := (s.used() - began) / (1 - began); byClock > max(progress, grace) {
				progress, s.cutShort = min(byClock, 1), true
			}
			if !yield(hottest * math.Pow(coolest/hottest, progress)) {
				return
			}
		}
	}
}

// wyrand is a random generator small enough to be inlined into the innermost loops.
type wyrand uint64

func (w *wyrand) next() uint64 {
	*w += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*w), uint64(*w)^0xe7037ed1a0b428db)
	return high ^ low
}

// pick turns random bits into one of n.
func pick(random uint32, n int) int { return int(uint64(random) * uint64(n) >> 32) }

// exponential holds evenly spaced quantiles of the exponential distribution.
var exponential = func() (quantiles [256]float64) {
	for i := range quantiles {
		quantiles[i] = -math.Log((float64(i) + 0.5) / 256)
	}
	return quantiles
}()
