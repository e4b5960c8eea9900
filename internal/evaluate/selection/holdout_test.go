package selection

import (
	"fmt"
	"slices"
	"testing"
)

func TestHoldOutKeepsClassesAndGroups(t *testing.T) {
	var labels []int
	var groups []string
	for row := range 500 {
		labels, groups = append(labels, min(row%10, 2)), append(groups, fmt.Sprint(row/7))
	}
	labels[499] = 3 // A class of one row must stay.
	for _, groups := range [][]string{nil, groups} {
		training, held, err := HoldOut(labels, groups, 0.2)
		if err != nil || len(training)+len(held) != len(labels) || !slices.IsSorted(held) {
			t.Fatal(training, held, err)
		}
		sizes, slack := make([]int, 4), 0
		for _, row := range held {
			sizes[labels[row]]++
			if groups != nil && slices.ContainsFunc(training, func(r int) bool { return groups[r] == groups[row] }) {
				t.Fatalf("the group of row %d is split", row)
			}
		}
		if groups != nil {
			slack = 7
		}
		for class, want := range []int{10, 10, 80, 0} {
			if size := sizes[class]; max(size-want, want-size) > min(slack, want/2) {
				t.Errorf("%d of class %d are held out, want %d", size, class, want)
			}
		}
	}
	if _, _, err := HoldOut([]int{0, 1, 1}, nil, 0.1); err == nil {
		t.Error("nothing is held out, and there is no error")
	}
}
