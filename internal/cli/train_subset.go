package cli

import (
	"fmt"

	"github.com/gridboost/gridboost/internal/input/imageset"
)

// fewestExamples is one of each class.
const fewestExamples = 2

func tooFewExamples(asked int, set *imageset.Set) error {
	return fmt.Errorf("--examples %d: the data has only %d", asked, set.Len())
}

// evenSubset keeps n images, as evenChoice picks them.
func evenSubset(set *imageset.Set, n int) *imageset.Set {
	labels := make([]int, set.Len())
	for i, positive := range set.Positive {
		if positive {
			labels[i] = 1
		}
	}
	subset := &imageset.Set{Width: set.Width, Height: set.Height, Classes: set.Classes, Dropped: set.Dropped}
	subset.Pixels = make([]uint8, 0, n*set.Width*set.Height)
	for _, i := range evenChoice(labels, len(set.Classes), n) {
		subset.Pixels = append(subset.Pixels, set.Image(i)...)
		subset.IDs, subset.Positive = append(subset.IDs, set.IDs[i]), append(subset.Positive, set.Positive[i])
	}
	return subset
}

// evenChoice picks n examples in their order, evenly spaced within each class. The classes keep
// their shares, and none vanishes.
func evenChoice(labels []int, classCount, n int) (chosen []int) {
	classes := make([]struct{ has, keeps, credit int }, classCount)
	for _, label := range labels {
		classes[label].has++
	}
	left := len(labels)
	for earlier := classCount - 1; earlier >= 0; earlier-- {
		c := &classes[earlier]
		left -= c.has
		share := (n*c.has + (left+c.has)/2) / (left + c.has)
		c.keeps = max(min(max(share, 1), n-earlier), n-left)
		n -= c.keeps
	}
	for i, label := range labels {
		c := &classes[label]
		if c.credit += c.keeps; 2*c.credit >= c.has {
			c.credit -= c.has
			chosen = append(chosen, i)
		}
	}
	return chosen
}
