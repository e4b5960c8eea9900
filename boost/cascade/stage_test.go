package cascade

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNthLowestEqualsSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		scores, levels := make([]float64, 1+random.IntN(600)), 1+random.IntN(300)
		for i := range scores {
			scores[i] = float64(random.IntN(levels) - 5)
		}
		index := random.IntN(1 + random.IntN(len(scores)))
		if got, want := nthLowest(scores, index), slices.Sorted(slices.Values(scores))[index]; got != want {
			t.Fatalf("index %d of %v: got %v, want %v", index, scores, got, want)
		}
	}
}
