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
	// rows and combinations are set if the columns come from them.
	rows         *simd.Table
	combinations []simd.Combination
}

// combined is a table as a Combiner.
type combined struct{ *table }

func (c combined) Table() *simd.Table                       { return c.rows }
func (c combined) Combination(feature int) simd.Combination { return c.combinations[feature] }

func (d *table) source() Source {
	if d.rows != nil {
		return combined{d}
	}
	return d
}

// newCombined makes features from a few rows that follow the labels by up to signal. Some rows have few values
// or one, some sums need 32 bits, and some examples have an extreme scale or none.
func newCombined(random *rand.Rand, examples, features int, signal float64) *table {
	const rows, largest = 24, 3000
	d := newTable(random, examples, rows, signal, false)
	d.rows = simd.TableIn(make([]byte, simd.TableBytes(rows, examples)), rows, examples)
	for row, column := range d.columns {
		for i, x := range column {
			item := max(-largest, min(x*[]float32{300, 300, 300, 1, 300, 0}[row%6], largest))
			d.rows.Set(row, i, []int32{int32(item)})
			d.rows.Scales[i] = []float32{0, 1e-40, 1e33, 1}[min(i%50, 3)]
		}
	}
	d.columns, d.orders, d.all = nil, nil, nil
	for range features {
		c := simd.Combination{Terms: 1 + random.IntN(simd.MaxTerms)>>random.IntN(3)}
		for k := range c.Terms {
			c.Rows[k], c.Factors[k] = random.IntN(rows), random.Int32N(5)-2
			c.Most += largest * max(c.Factors[k], -c.Factors[k])
		}
		c.Least = -c.Most
		column := make([]float32, simd.Padded(examples))
		simd.Go.Combine(column, new(d.rows.Locate(c)), 0)
		d.combinations = append(d.combinations, c)
		d.add(column[:examples])
	}
	return d
}

func (d *table) add(column []float32) {
	order := make([]int, len(column))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(column[a], column[b]) })
	d.columns, d.orders, d.all = append(d.columns, column), append(d.orders, order), append(d.all, int32(len(d.all)))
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
		column := make([]float32, examples)
		kind, earlier, strength := 0, random.IntN(max(f, 1)), signal*math.Pow(2*random.Float64()-1, 5)
		if awkward && f > 0 {
			kind = random.IntN(9)
		}
		for i := range column {
			x := random.NormFloat64() + strength*d.labels[i]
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
		d.add(column)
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
