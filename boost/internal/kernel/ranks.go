package kernel

import (
	"cmp"
	"math"
	"slices"
)

// Finite moves the very largest values inwards, so that a finite threshold lies beyond all values.
func Finite(value float64) float64 {
	const largest = math.MaxFloat64 * (1 - 0x1p-52)
	if math.Abs(value) > largest {
		return math.Copysign(largest, value)
	}
	return value
}

// Ranker turns float64 values, which a search cannot take, into float32 values in the same order.
// It serves one goroutine.
type Ranker struct{ sorter sorter }

// MaxRank is the largest magnitude of a rank. Up to it, float32 has all whole numbers.
const MaxRank = 1 << 24

// Rank stores whole numbers that compare as the values do, once they are Finite. A NaN stays one.
func (r *Ranker) Rank(ranks []float32, values []float64) {
	if ranks = ranks[:len(values)]; !scaleToIntegers(ranks, values) {
		r.count(ranks, values)
	}
}

// scaleToIntegers avoids the sort for what most files hold: numbers with a few decimals. It checks that each rank
// leads back to its value, so no two values can share one.
func scaleToIntegers(ranks []float32, values []float64) (done bool) {
	largest, scale := 0.0, 1.0
	for _, value := range values {
		if size := math.Abs(value); size > largest {
			largest = size
		}
	}
	if largest >= MaxRank {
		return false
	}
	for scale < 1e20 && largest*scale < MaxRank/10 {
		scale *= 10
	}
	for i, value := range values {
		rank := math.RoundToEven(value * scale)
		if ranks[i] = float32(rank); rank/scale != value && value == value {
			return false
		}
	}
	return true
}

// count stores for each value how many distinct ones are less.
func (r *Ranker) count(ranks []float32, values []float64) {
	for i, value := range values {
		ranks[i] = float32(value)
	}
	// Rounding keeps the order, but may make neighbours equal. Those are sorted again.
	byValue := func(a, b uint64) int { return cmp.Compare(values[uint32(a)], values[uint32(b)]) }
	words := r.sorter.sort(ranks)
	for first, end := 0, 1; first < len(words); first, end = end, end+1 {
		for end < len(words) && words[end]>>32 == words[first]>>32 {
			end++
		}
		if end-first > 1 {
			slices.SortFunc(words[first:end], byValue)
		}
	}
	rank, last := float32(-1), 0.0
	for _, word := range words {
		if value := Finite(values[uint32(word)]); value == value {
			if rank < 0 || value != last {
				rank, last = rank+1, value
			}
			ranks[uint32(word)] = rank
		}
	}
}
