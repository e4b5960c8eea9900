package kernel

import "github.com/gridboost/gridboost/boost/internal/kernel/simd"

// binning is the bins of one feature.
type binning struct {
	edges [simd.MaxBins]float32 // as a simd.Tree
	skip  uint64                // as from separate
}

// quantiles gives the edges' ranks among simd.Draws sorted values. A bound is loose by a bin's
// weight, which matters most in the middle for Error and at the ends for the other losses.
var quantiles = [...][simd.Bins]int{
	simd.Error:   {0, 44, 78, 110, 140, 170, 199, 228, 256, 284, 313, 342, 372, 402, 434, 468},
	simd.Squared: {0, 12, 34, 64, 99, 136, 175, 215, 256, 297, 337, 376, 413, 448, 478, 500},
	simd.Root:    {0, 10, 30, 59, 94, 132, 172, 214, 256, 298, 340, 380, 418, 453, 482, 502},
}

// draw picks the examples from which quantiles are estimated: half from each class,
// by weight, because boosting soon gives the classes about equal weight.
func (r *round) draw() {
	if r.drawn != nil {
		return
	}
	const half = simd.Draws / 2
	var drawn [simd.Draws]int32
	var seen Tally
	var pos, neg int64
	for i, w := range r.weights {
		seen.Add(w)
		for ; pos < half && 2*half*seen.Pos > (2*pos+1)*r.Total.Pos; pos++ {
			drawn[pos] = int32(i)
		}
		for ; neg < half && 2*half*seen.Neg > (2*neg+1)*r.Total.Neg; neg++ {
			drawn[half+neg] = int32(i)
		}
	}
	r.drawn = &drawn
}

// choose places the edges by one lane of the sorted draws. Each quantile has too few draws to divide it well. So finer
// edges are spaced evenly in it, unless it is an outermost one or has equal values, which may need a bin of their own.
func (b *binning) choose(planes simd.Planes, loss simd.Loss, sorted *[simd.Draws][simd.Lanes]float32, lane int) {
	var buffer [simd.MaxBins + 1]float32
	parts, edges := planes.Parts(), buffer[:planes.Bins()]
	for bin, from := range quantiles[loss] {
		to := simd.Draws - 1
		if bin+1 < simd.Bins {
			to = quantiles[loss][bin+1]
		}
		finer, even := buffer[bin*parts:][:parts+1], bin > 0 && bin+1 < simd.Bins
		for i := range finer {
			finer[i] = sorted[from+(to-from)*i/parts][lane]
			even = even && (i == 0 || finer[i] > finer[i-1])
		}
		for i, low, high := 1, float64(finer[0]), float64(finer[parts]); even && i < parts; i++ {
			finer[i] = float32(low + (high-low)*float64(i)/float64(parts))
		}
	}
	b.skip = separate(edges)
	for bin, edge := range edges {
		*simd.Tree(b.edges[:len(edges)]).Edge(bin) = edge
	}
}
