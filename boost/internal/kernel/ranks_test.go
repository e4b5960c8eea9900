package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRanksEqualThoseOfAPlainSort(t *testing.T) {
	special := []float64{
		0, math.Copysign(0, -1), 5e-324, -5e-324, 1e-60, 1e60, 2e60, -1e60, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN(),
	}
	random := rand.New(rand.NewPCG(1, 2))
	var ranker Ranker
	for _, n := range []int{0, 1, 2, 17, 200, 200, 255, 256, 257, 1000, 5000} {
		values, ranks := make([]float64, n), make([]float32, n)
		var distinct []float64
		for i := range values {
			kinds := [...]float64{random.NormFloat64(), 1 + 1e-13*float64(random.IntN(9)), special[random.IntN(len(special))]}
			if values[i] = kinds[random.IntN(len(kinds))]; !math.IsNaN(values[i]) {
				distinct = append(distinct, Finite(values[i]))
			}
		}
		slices.Sort(distinct)
		distinct = slices.Compact(distinct)
		ranker.Rank(ranks, values)
		for i, value := range values {
			want := slices.Index(distinct, Finite(value))
			if math.IsNaN(value) != math.IsNaN(float64(ranks[i])) || want >= 0 && ranks[i] != float32(want) {
				t.Fatalf("of %d values, %v has rank %v, want %d", n, value, ranks[i], want)
			}
		}
	}
}
