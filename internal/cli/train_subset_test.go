package cli

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/gridboost/gridboost/internal/input/imageset"
)

// sortedSet has its positives first, and each image's one pixel is its index.
func sortedSet(positives, n int) *imageset.Set {
	set := &imageset.Set{Width: 1, Height: 1}
	for i := range n {
		set.Pixels, set.IDs, set.Positive = append(set.Pixels, uint8(i)), append(set.IDs, strconv.Itoa(i)), append(set.Positive, i < positives)
	}
	return set
}

func TestSubsetIsEvenAndProportional(t *testing.T) {
	got := evenSubset(sortedSet(6, 18), 6)
	if fmt.Sprintf("%d %t", got.Pixels, got.Positive) != "[1 4 7 10 13 16] [true true false false false false]" {
		t.Errorf("got %v, %v", got.Pixels, got.Positive)
	}
}

func TestSubsetHasItsSizeAndBothClasses(t *testing.T) {
	const all = 23
	for positives := 1; positives < all; positives++ {
		for n := fewestExamples; n <= all; n++ {
			got := evenSubset(sortedSet(positives, all), n)
			if got.Len() != n || !slices.Contains(got.Positive, true) || !slices.Contains(got.Positive, false) {
				t.Fatalf("%d of %d with %d positives: got %v", n, all, positives, got.Positive)
			}
		}
	}
}
