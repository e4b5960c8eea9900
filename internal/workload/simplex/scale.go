package simplex

import "math"

// extent is the range of the sizes of some coefficients.
type extent struct{ least, most float64 }

func (e *extent) add(value float64) {
	size := math.Abs(value)
	if size != 0 && (e.least == 0 || size < e.least) {
		e.least = size
	}
	if size > e.most {
		e.most = size
	}
}

// middle is a power of two near the geometric mean of the extremes. Negligible sizes do not pull it down.
func (e extent) middle() float64 {
	if e.most == 0 {
		return 1
	}
	_, exponent := math.Frexp(math.Sqrt(e.most) * math.Sqrt(max(e.least, 1e-6*e.most)))
	return math.Ldexp(1, exponent-1)
}

// units chooses a unit for each variable that brings the coefficients near 1. Powers of two round nothing.
func units(p Problem) []float64 {
	n := len(p.Columns)
	unit := make([]float64, len(p.Lower))
	for v := range unit {
		unit[v] = 1
	}
	rows := make([]extent, len(unit)-n)
	const passes = 2
	for range passes {
		clear(rows)
		for j, column := range p.Columns {
			for _, e := range column {
				rows[e.Row].add(e.Value * unit[j])
			}
		}
		for i, row := range rows {
			unit[n+i] = row.middle()
		}
		for j, column := range p.Columns {
			var sizes extent
			for _, e := range column {
				sizes.add(e.Value / unit[n+e.Row])
			}
			unit[j] = 1 / sizes.middle()
		}
	}
	return unit
}
