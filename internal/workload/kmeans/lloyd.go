package kmeans

import (
	"math"
	"slices"
	"sync"

	"github.com/gridboost/gridboost/internal/workload/kmeans/nearest"
	"github.com/gridboost/gridboost/internal/workload/rows"
	"github.com/gridboost/gridboost/sched/reduce"
)

// step is the purpose of a pass.
type step int

const (
	moving    step = iota // This pass adds up each cluster's rows.
	refilling             // This pass finds the rows farthest from their centres, for the empty clusters.
	measuring             // This pass finds the final sizes and the inertia.
	finished
)

// lloyd is the reduction. An iteration is a moving pass, and then a refilling pass if a cluster is empty.
// One measuring pass ends the run. Only Next changes the state, so all ranks and a resumed run have the same.
//
// Rows are added up less a fixed origin. That keeps the digits of data that lie far from zero,
// and the same labels give the same centres to the bit, so that no labels need be kept to see the end.
type lloyd struct {
	matrix   *rows.Matrix
	settings Settings
	isa      nearest.ISA
	origin   []float64

	step           step
	centres        []float64
	prepared       func() *nearest.Centres // This is lazy, since a rank that only schedules never needs it.
	totals         totals                  // These come from the last moving pass.
	empty          []int                   // That pass left these clusters without rows.
	shiftTolerance float64

	iterations int
	shift      float64
	converged  bool
	sizes      []int64
	inertia    float64
}

// totals are the parts of a reduction object. A measuring pass has no sums.
// Checkpoints hold the objects, so their layout and that of the outliers must stay.
type totals struct {
	// squares adds up squared distances: from the origin in the first moving pass, from the centres when measuring.
	squares      *float64
	counts, sums []float64
}

func (l *lloyd) clusters() int { return len(l.centres) / l.matrix.Columns }

func (l *lloyd) split(object []float64) totals {
	return totals{&object[0], object[1:][:l.clusters()], object[1+l.clusters():]}
}

// begin starts a pass, and must follow every change of the centres.
func (l *lloyd) begin() {
	l.step = moving
	l.prepared = sync.OnceValue(func() *nearest.Centres { return nearest.Prepare(l.centres, l.origin, l.isa) })
	if l.converged || l.iterations == l.settings.Iterations {
		l.step = measuring
	}
}

func (l *lloyd) Pass() reduce.Pass {
	switch l.step {
	case moving:
		return reduce.Pass{Sums: 1 + l.clusters() + len(l.centres)}
	case refilling:
		return reduce.Pass{Others: len(l.empty) * (outlierValues + l.matrix.Columns)}
	case measuring:
		return reduce.Pass{Sums: 1 + l.clusters()}
	}
	return reduce.Pass{Done: true}
}

func (l *lloyd) Next(object []float64) error {
	if slices.ContainsFunc(object, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
		return tooLarge(l.matrix)
	}
	switch l.step {
	case moving:
		l.takeSums(l.split(object))
	case refilling:
		l.refill(outliers{object, l.matrix.Columns})
		l.move()
	default:
		t := l.split(object)
		l.step, l.inertia = finished, *t.squares
		for _, count := range t.counts {
			l.sizes = append(l.sizes, int64(count))
		}
	}
	return nil
}

func (l *lloyd) takeSums(t totals) {
	if l.totals, l.empty = t, nil; l.iterations == 0 {
		l.shiftTolerance = l.settings.Tolerance * l.meanVariance()
	}
	for c, count := range t.counts {
		if count == 0 {
			l.empty = append(l.empty, c)
		}
	}
	if l.empty != nil {
		l.step = refilling
		return
	}
	l.move()
}

func (l *lloyd) meanVariance() float64 {
	n, means := float64(l.matrix.Rows), make([]float64, l.matrix.Columns)
	for sum := range slices.Chunk(l.totals.sums, len(means)) {
		for j, v := range sum {
			means[j] += v / n
		}
	}
	return max(0, *l.totals.squares/n-nearest.Distance(means, make([]float64, len(means)))) / float64(len(means))
}

// refill moves the farthest row to the first empty cluster, the next to the second, and so on.
func (l *lloyd) refill(farthest outliers) {
	t, columns := l.totals, l.matrix.Columns
	for i, to := range l.empty {
		o := farthest.at(i)
		// The mean of equal rows may be off by a rounding. To move them for that would never end.
		if o[outlierDistance] <= 0x1p-72*nearest.Distance(o[outlierValues:], l.origin) {
			continue
		}
		from := int(o[outlierLabel])
		t.counts[from]--
		t.counts[to]++
		for j, v := range o[outlierValues:] {
			t.sums[from*columns+j] -= v - l.origin[j]
			t.sums[to*columns+j] = v - l.origin[j]
		}
	}
}

// move puts each centre at the mean of its rows. One without rows stays.
func (l *lloyd) move() {
	columns := l.matrix.Columns
	mean := make([]float64, columns)
	l.shift = 0
	for c, count := range l.totals.counts {
		if count == 0 {
			continue
		}
		for j, sum := range l.totals.sums[c*columns:][:columns] {
			mean[j] = l.origin[j] + sum/count
		}
		centre := l.centres[c*columns:][:columns]
		l.shift += nearest.Distance(mean, centre)
		copy(centre, mean)
	}
	l.iterations++
	l.converged = l.shift <= l.shiftTolerance
	l.begin()
}
