package selection

import (
	"fmt"
	"slices"
)

// HoldOut divides examples into those to train on and about a fraction to validate on, each in their order. It takes
// that fraction of each class as nearly as whole groups allow, but never the last of a class. Groups may be nil.
func HoldOut(labels []int, groups []string, fraction float64) (training, held []int, err error) {
	classes := slices.Max(labels) + 1
	totals, taken, adding := make([]int, classes), make([]int, classes), make([]int, classes)
	for _, label := range labels {
		totals[label]++
	}
	order, isHeld := members(numberGroups(len(labels), groups)), make([]int, len(labels))
	stream(0, forHoldOut, 0).Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	for _, group := range order {
		for _, row := range group {
			adding[labels[row]]++
		}
		change, empties := 0.0, false // The change is that in the classes' squared distances from the fraction.
		for _, row := range group {
			class := labels[row]
			have, more, total := float64(taken[class]), float64(adding[class]), float64(totals[class])
			change += (have + have + more - float64(2*fraction*total)) / total
			empties = empties || have+more == total
		}
		for _, row := range group {
			if adding[labels[row]] = 0; change <= 0 && !empties {
				isHeld[row] = 1
				taken[labels[row]]++
			}
		}
	}
	if training, held = divide(isHeld, 1); held == nil {
		return nil, nil, fmt.Errorf(
			"a fraction of %v holds out nothing, as the %d examples or their groups are too few", fraction, len(labels))
	}
	return training, held, nil
}
