package selection

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/gridboost/gridboost/boost"
)

// purpose keeps the random streams apart, so that asking for one more check changes no other.
type purpose int

const (
	forFolds purpose = iota
	forHalves
	forPermutation
	forHoldOut
)

func stream(seed uint64, p purpose, number int) *rand.Rand {
	var key [32]byte
	for i, word := range [...]uint64{seed, uint64(p), uint64(number)} {
		binary.LittleEndian.PutUint64(key[8*i:], word)
	}
	return rand.New(rand.NewChaCha8(key))
}

// members lists the rows of each group.
func members(groups []int) [][]int {
	rows := make([][]int, slices.Max(groups)+1)
	for row, group := range groups {
		rows[group] = append(rows[group], row)
	}
	return rows
}

// assignFolds returns each row's fold. Group by group, the largest first, it takes the fold that has the
// least of that group's classes, and of those the smallest.
func assignFolds(rows *boost.Rows, groups []int, folds int, random *rand.Rand) []int {
	labels, order := rows.Labels, members(groups)
	random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	slices.SortStableFunc(order, func(a, b []int) int { return cmp.Or(len(b)-len(a), labels[a[0]]-labels[b[0]]) })
	totals := classSizes(rows)
	foldOf, sizes, held := make([]int, len(labels)), make([]int, folds), make([]int, folds*len(totals))
	for _, group := range order {
		best, least := 0, 0.0
		for fold := range folds {
			imbalance := 0.0 // This is what the group would add to the sum of the classes' squared shares.
			for _, row := range group {
				total := float64(totals[labels[row]])
				imbalance += float64(held[labels[row]*folds+fold]) / (total * total)
			}
			if fold == 0 || imbalance < least || imbalance == least && sizes[fold] < sizes[best] {
				best, least = fold, imbalance
			}
		}
		for _, row := range group {
			foldOf[row] = best
			held[labels[row]*folds+best]++
		}
		sizes[best] += len(group)
	}
	return foldOf
}

func classSizes(rows *boost.Rows) []int {
	sizes := make([]int, len(rows.Classes))
	for _, label := range rows.Labels {
		sizes[label]++
	}
	return sizes
}

// divide lists the rows outside and inside a fold.
func divide(foldOf []int, fold int) (outside, inside []int) {
	for row, f := range foldOf {
		if f == fold {
			inside = append(inside, row)
		} else {
			outside = append(outside, row)
		}
	}
	return outside, inside
}

// permuted shuffles the labels, with their weights, and shares the table. Groups of one class swap
// labels whole, and the others shuffle theirs inside: a baseline that broke up the groups would be
// too easy to beat.
func permuted(rows *boost.Rows, groups []int, random *rand.Rand) *boost.Rows {
	shuffled := &boost.Rows{Table: rows.Table, Classes: rows.Classes}
	shuffled.Labels, shuffled.Weights = slices.Clone(rows.Labels), slices.Clone(rows.Weights)
	take := func(row, from int) {
		if shuffled.Labels[row] = rows.Labels[from]; rows.Weights != nil {
			shuffled.Weights[row] = rows.Weights[from]
		}
	}
	var pure [][]int
	for _, group := range members(groups) {
		if !slices.ContainsFunc(group, func(row int) bool { return rows.Labels[row] != rows.Labels[group[0]] }) {
			pure = append(pure, group)
			continue
		}
		for i, from := range random.Perm(len(group)) {
			take(group[i], group[from])
		}
	}
	for g, from := range random.Perm(len(pure)) {
		for i, row := range pure[g] {
			take(row, pure[from][i%len(pure[from])])
		}
	}
	return shuffled
}
