package cli

import (
	"fmt"

	"github.com/gridboost/gridboost/internal/imageset"
)

// fewestExamples is one of each class.
const fewestExamples = 2

func tooFewExamples(asked int, set *imageset.Set) error {
	return fmt.Errorf("--examples %d: the data has only %d", asked, set.Len())
}

// evenSubset keeps n examples in their order, evenly spaced within each class. The two classes
// keep their shares, and neither vanishes.
func evenSubset(set *imageset.Set, n int) *imageset.Set {
	positives := 0
	for _, positive := range set.Positive {
		if positive {
			positives++
		}
	}
	kept := min(max((n*positives+set.Len()/2)/set.Len(), 1), n-1)
	type class struct{ has, keeps, credit int }
	classes := map[bool]*class{true: {has: positives, keeps: kept}, false: {has: set.Len() - positives, keeps: n - kept}}
	subset := &imageset.Set{Width: set.Width, Height: set.Height, Classes: set.Classes, Dropped: set.Dropped}
	subset.Pixels = make([]uint8, 0, n*set.Width*set.Height)
	for i, positive := range set.Positive {
		c := classes[positive]
		if c.credit += c.keeps; 2*c.credit >= c.has {
			c.credit -= c.has
			subset.Pixels = append(subset.Pixels, set.Image(i)...)
			subset.IDs, subset.Positive = append(subset.IDs, set.IDs[i]), append(subset.Positive, positive)
		}
	}
	return subset
}
