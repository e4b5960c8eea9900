package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var losses = []Loss{Error, Squared, Root}

// eachISA gives every implementation, the Go twin too, the same random numbers.
func eachISA(t *testing.T, test func(t *testing.T, isa ISA, random *rand.Rand)) {
	for _, isa := range Available() {
		t.Run(isa.String(), func(t *testing.T) { test(t, isa, rand.New(rand.NewPCG(1, 2))) })
	}
}

// guarded returns n zeros between margins of guard, which must be intact when the test ends.
func guarded[T comparable](t *testing.T, n int, guard T) []T {
	t.Helper()
	const margin = 2 * Lanes
	whole := slices.Repeat([]T{guard}, n+2*margin)
	inside := whole[margin:][:n:n]
	clear(inside)
	t.Cleanup(func() {
		if slices.ContainsFunc(slices.Concat(whole[:margin], whole[margin+n:]), func(x T) bool { return x != guard }) {
			t.Errorf("memory next to %d items of type %T was overwritten", n, guard)
		}
	})
	return inside
}

// signedWeights sum in magnitude to at most 2^30. Their neighbours would spoil any sum.
func signedWeights(t *testing.T, random *rand.Rand, n, room int) []int32 {
	weights := guarded[int32](t, n+room, 1<<29)
	for i := range weights {
		if weights[i] = 1 << 29; i < n {
			weights[i] = random.Int32N(int32(1<<30/n)) * (random.Int32N(3) - 1)
		}
	}
	return weights[:n]
}

func randomVector(random *rand.Rand) (v Vector) {
	for lane := range v {
		v[lane] = random.Uint32()
	}
	return v
}
