package kmeans

import (
	"cmp"
	"slices"

	"github.com/gridboost/gridboost/internal/workload/rows"
)

// outliers is a reduction object that lists the rows farthest from their centres, the farthest first.
// A distance of zero marks an unused entry.
type outliers struct {
	numbers []float64
	columns int
}

// The places in an entry.
const (
	outlierDistance = iota
	outlierRow
	outlierLabel
	outlierValues
)

func (o outliers) len() int { return len(o.numbers) / (outlierValues + o.columns) }

func (o outliers) at(i int) []float64 {
	size := outlierValues + o.columns
	return o.numbers[i*size:][:size]
}

func compareOutliers(a, b []float64) int {
	return cmp.Or(cmp.Compare(b[outlierDistance], a[outlierDistance]), cmp.Compare(a[outlierRow], b[outlierRow]))
}

// find fills the list, which is unused, from a block.
func (o outliers) find(f finder, b *rows.Block) error {
	type head = [outlierValues]float64
	var farthest []head
	wanted, threshold := o.len(), 0.0
	trim := func() {
		slices.SortFunc(farthest, func(a, b head) int { return compareOutliers(a[:], b[:]) })
		if len(farthest) >= wanted {
			farthest, threshold = farthest[:wanted], farthest[wanted-1][outlierDistance]
		}
	}
	err := f.each(b, func(first int, labels []int32) {
		for i, distance := range f.Distances() {
			if distance > threshold {
				farthest = append(farthest, head{distance, float64(b.First + first + i), float64(labels[i])})
			}
		}
		if len(farthest) >= 2*wanted {
			trim()
		}
	})
	trim()
	for i, h := range farthest {
		copy(o.at(i), h[:])
		b.Row(o.at(i)[outlierValues:], int(h[outlierRow])-b.First)
	}
	return err
}

// Merge keeps the farthest of two lists of outliers.
func (l *lloyd) Merge(into, from []float64) {
	both := slices.Chunk(slices.Concat(into, from), outlierValues+l.matrix.Columns)
	copy(into, slices.Concat(slices.SortedStableFunc(both, compareOutliers)...))
}
