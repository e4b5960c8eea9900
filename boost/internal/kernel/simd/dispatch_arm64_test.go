//go:build !purego

package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Without this test, the others would pass on arm64 with the twins alone.
func TestNEONIsTestedAndPreferred(t *testing.T) {
	var tested []string
	eachISA(t, func(_ *testing.T, isa ISA, _ *rand.Rand) {
		if isa.asm != nil {
			tested = append(tested, isa.String())
		}
	})
	if !slices.Equal(tested, []string{"neon"}) || Available()[0].String() != "neon" {
		t.Errorf("the tests run the assembly of %v, and %v is available", tested, Available())
	}
}
