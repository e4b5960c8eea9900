package kernel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRanksOrderAsAPlainSortDoes(t *testing.T) {
	special := []float64{
		0, math.Copysign(0, -1), 5e-324, -5e-324, 1e-60, 1e60, 2e60, -1e60,
		math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN(),
	}
	random := rand.New(rand.NewPCG(1, 2))
	kinds := map[string]func() float64{
		"any":            random.NormFloat64,
		"decimals":       func() float64 { return math.Round(1000*random.NormFloat64()) / 1000 },
		"beyond float32": func() float64 { return 1 + 1e-13*float64(random.IntN(9)) },
		"seven digits":   func() float64 { return float64(MaxRank-random.IntN(20)) / 1000 },
		"too many":       func() float64 { return float64(MaxRank + 10 - random.IntN(20)) },
		"with gaps":      func() float64 { return [...]float64{-1.5, 0.1, math.NaN()}[random.IntN(3)] },
		"special":        func() float64 { return special[random.IntN(len(special))] },
	}
	var ranker Ranker
	for name, draw := range kinds {
		for _, n := range []int{0, 1, 2, 17, 200, 200, 999, 1000, 5000} {
			values, ranks := make([]float64, n), make([]float32, n)
			for i := range values {
				values[i] = draw()
			}
			ranker.Rank(ranks, values)
			var order []int
			for i, value := range values {
				if math.IsNaN(value) != math.IsNaN(float64(ranks[i])) || math.Abs(float64(ranks[i])) > MaxRank {
					t.Fatalf("%s: of %d values, %v has rank %v", name, n, value, ranks[i])
				}
				if !math.IsNaN(value) {
					order = append(order, i)
				}
			}
			slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
			for i := 1; i < len(order); i++ {
				a, b := order[i-1], order[i]
				if cmp.Compare(ranks[a], ranks[b]) != cmp.Compare(Finite(values[a]), Finite(values[b])) {
					t.Fatalf("%s: of %d values, %v and %v have ranks %v and %v",
						name, n, values[a], values[b], ranks[a], ranks[b])
				}
			}
		}
	}
}
