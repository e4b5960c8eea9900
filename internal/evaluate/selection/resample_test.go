package selection

import (
	"slices"
	"testing"
)

func labelled(rows, classes int, label func(row int) int) *Data {
	return synthetic(rows, 1, classes, label, func(int, int) float64 { return 0 })
}

func TestFoldsAreStratified(t *testing.T) {
	data := labelled(103, 3, func(row int) int { return min(row%9, 2) })
	for folds := 2; folds <= 11; folds++ {
		counts := make([][]int, 4) // for each class, and for all
		for class := range counts {
			counts[class] = make([]int, folds)
		}
		groups := numberGroups(len(data.Labels), data.Groups)
		for row, fold := range assignFolds(data.Rows, groups, folds, stream(0, forFolds, 0)) {
			counts[data.Labels[row]][fold]++
			counts[3][fold]++
		}
		if slices.ContainsFunc(counts, func(sizes []int) bool { return slices.Max(sizes)-slices.Min(sizes) > 1 }) {
			t.Errorf("%d folds hold %v", folds, counts)
		}
	}
}

func TestFoldsKeepGroupsWholeAndSpreadTheClasses(t *testing.T) {
	const folds = 4
	var groups []int
	for group := range 16 {
		groups = append(groups, slices.Repeat([]int{group}, 1+group%5)...)
	}
	data := labelled(len(groups), 2, func(row int) int { return groups[row] / 12 })
	foldOf, seen := assignFolds(data.Rows, groups, folds, stream(0, forFolds, 0)), map[[2]int]bool{}
	for row, fold := range foldOf {
		if seen[[2]int{fold, data.Labels[row]}] = true; fold != foldOf[slices.Index(groups, groups[row])] {
			t.Errorf("group %d is split", groups[row])
		}
	}
	if len(seen) != 2*folds {
		t.Errorf("a fold lacks a class: %v", foldOf)
	}
}

func TestPermutationRespectsGroupsAndCarriesWeights(t *testing.T) {
	const size, pureRows = 4, 48
	data := labelled(96, 2, func(row int) int {
		if row < pureRows {
			return row / size % 2
		}
		return row % 2
	})
	var groups []int
	for row, label := range data.Labels {
		groups, data.Weights = append(groups, row/size), append(data.Weights, float64(1+label))
	}
	got := permuted(data.Rows, groups, stream(0, forPermutation, 1))
	for group, labels := range slices.Collect(slices.Chunk(got.Labels, size)) {
		positives := labels[0] + labels[1] + labels[2] + labels[3]
		if pure := group < pureRows/size; pure && positives%size != 0 || !pure && positives != size/2 {
			t.Errorf("group %d has the labels %v", group, labels)
		}
	}
	for row, label := range got.Labels {
		if got.Weights[row] != float64(1+label) {
			t.Errorf("row %d has the label %d and the weight %v", row, label, got.Weights[row])
		}
	}
	if slices.Equal(got.Labels[:pureRows], data.Labels[:pureRows]) ||
		slices.Equal(got.Labels[pureRows:], data.Labels[pureRows:]) {
		t.Error("some labels were not shuffled")
	}
}
