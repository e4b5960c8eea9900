package kernel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

var losses = []simd.Loss{simd.Error, simd.Squared, simd.Root}

// table is a Source with labels.
type table struct {
	columns [][]float32
	orders  [][]int
	labels  []float64 // 1 or -1
	all     []int32
}

func (d *table) Examples() int { return len(d.labels) }
func (d *table) Features() int { return len(d.columns) }

// Values fills the padding with values that would show if they were used.
func (d *table) Values(feature int, dst []float32) {
	for i := copy(dst, d.columns[feature]); i < len(dst); i++ {
		dst[i] = [...]float32{-math.MaxFloat32, float32(math.NaN()), 0}[i%3]
	}
}

// newTable makes features that follow the labels by up to signal. An awkward table mixes in ties,
// constants, copies, mirror images, both zeros and the ends of float32.
func newTable(random *rand.Rand, examples, features int, signal float64, awkward bool) *table {
	d := &table{labels: make([]float64, examples)}
	for i := range d.labels {
		d.labels[i] = float64(2*random.IntN(2) - 1)
	}
	extremes := []float32{
		-math.MaxFloat32, -math.SmallestNonzeroFloat32, float32(math.Copysign(0, -1)),
		0, math.SmallestNonzeroFloat32, math.MaxFloat32,
	}
	for f := range features {
		column, order := make([]float32, examples), make([]int, examples)
		kind, earlier, strength := 0, random.IntN(max(f, 1)), signal*math.Pow(2*random.Float64()-1, 5)
		if awkward && f > 0 {
			kind = random.IntN(9)
		}
		for i := range column {
			x := random.NormFloat64() + strength*d.labels[i]
			order[i] = i
			column[i] = [...]func() float32{
				func() float32 { return float32(x) },
				func() float32 { return float32(math.Round(x)) },
				func() float32 { return float32(math.Round(8 * x)) },
				func() float32 { return float32(max(x, 0.5)) },
				func() float32 { return 3 },
				func() float32 { return d.columns[earlier][i] },
				func() float32 { return -d.columns[earlier][i] },
				func() float32 { return extremes[int(max(0, min(2*x+3, 5)))] },
				func() float32 { return math.Float32frombits(uint32(1<<30 + 3*x)) }, // neighbouring floats
			}[kind]()
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(column[a], column[b]) })
		d.columns, d.orders, d.all = append(d.columns, column), append(d.orders, order), append(d.all, int32(f))
	}
	return d
}

// scaled rounds signed weights as the booster does.
func scaled(weights []float64) []int32 {
	sum := math.SmallestNonzeroFloat64
	for _, w := range weights {
		sum += math.Abs(w)
	}
	whole := make([]int32, len(weights))
	for i, w := range weights {
		whole[i] = int32(math.Round(w / sum * Unit))
	}
	return whole
}

// boosted gives half the weight to the mistakes of a cut.
func (d *table) boosted(weights []int32, cut answer) []int32 {
	below := make([]bool, len(weights))
	if cut.Feature >= 0 {
		for _, i := range d.orders[cut.Feature][:cut.Count] {
			below[i] = true
		}
	}
	sums := map[bool]float64{true: Unit / 100, false: Unit / 100}
	for i, w := range weights {
		sums[below[i] == (w > 0)] += math.Abs(float64(w))
	}
	next := make([]float64, len(weights))
	for i, w := range weights {
		next[i] = float64(w) / sums[below[i] == (w > 0)]
	}
	return scaled(next)
}

const weightKinds = 9

// arbitrary makes weights that have nothing to do with those of the round before.
func (d *table) arbitrary(random *rand.Rand, kind int) []int32 {
	weights := make([]float64, len(d.labels))
	for i, label := range d.labels {
		u := random.Float64()
		weights[i] = [weightKinds]float64{
			label,
			label * u,
			label * math.Exp(40*u), // a few carry nearly all
			label * math.Floor(1.2*u),
			label * math.Floor(u+3/float64(len(weights))),
			u,
			-u,
			u - 0.5, // new labels
			label * u * (1.001 + label),
		}[kind]
	}
	return scaled(weights)
}
