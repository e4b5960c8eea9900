package imageset

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
)

// sortedSet has its positives first, and each image's one pixel is its index.
func sortedSet(positives, n int) *Set {
	set := &Set{Width: 1, Height: 1}
	for i := range n {
		set.Pixels, set.IDs = append(set.Pixels, uint8(i)), append(set.IDs, strconv.Itoa(i))
		set.Positive = append(set.Positive, i < positives)
	}
	return set
}

func TestSubsetIsEvenAndProportional(t *testing.T) {
	got := sortedSet(6, 18).EvenSubset(6)
	if fmt.Sprintf("%d %t", got.Pixels, got.Positive) != "[1 4 7 10 13 16] [true true false false false false]" {
		t.Errorf("got %v, %v", got.Pixels, got.Positive)
	}
}

func TestSubsetHasItsSizeAndBothClasses(t *testing.T) {
	const all = 23
	for positives := 1; positives < all; positives++ {
		for n := FewestExamples; n <= all; n++ {
			got := sortedSet(positives, all).EvenSubset(n)
			if got.Len() != n || !slices.Contains(got.Positive, true) || !slices.Contains(got.Positive, false) {
				t.Fatalf("%d of %d with %d positives: got %v", n, all, positives, got.Positive)
			}
		}
	}
}
