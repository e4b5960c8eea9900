package nearest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type pass struct {
	labels          []int32
	distances, sums []float64
}

func sweep[T Value](rows []T, centres, origin []float64, isa ISA) (p pass) {
	f, sums := NewFinder[T](Prepare(centres, origin, isa)), NewTable(len(centres)/len(origin), len(origin))
	for len(rows) > 0 {
		rows = f.Take(rows)
		labels := f.Assign()
		if labels == nil {
			return pass{}
		}
		p.labels, p.distances = append(p.labels, labels...), append(p.distances, f.Distances()...)
		f.AddTo(sums)
	}
	for c := range sums.lines {
		p.sums = append(p.sums, sums.Line(c)...)
	}
	return p
}

func (p pass) equal(q pass) bool {
	return slices.Equal(p.labels, q.labels) && slices.Equal(p.distances, q.distances) && slices.Equal(p.sums, q.sums)
}

func needVectors(t testing.TB) {
	if widest() == Go {
		t.Skip("no AVX2")
	}
}

func TestKnownAnswer(t *testing.T) {
	want := pass{[]int32{0, 0, 1}, []float64{1, 4, 10}, []float64{0, -1, 4, 2}}
	for isa := range widest() + 1 {
		if got := sweep([]uint8{0, 1, 2, 0, 5, 3}, []float64{0, 0, 4, 0}, []float64{1, 1}, isa); !got.equal(want) {
			t.Errorf("instruction set %v: got %v, want %v", isa, got, want)
		}
	}
}

func TestVectorsEqualPlainGo(t *testing.T) {
	needVectors(t)
	r := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		scale := []float64{1, 1, 1, 1e-21, 1e-23, 1e-30, 1e16, 1e17, 1e19, 1e30}[r.IntN(10)]
		offset := []float64{0, 1e3, 1e6}[r.IntN(3)]
		normal := func() float64 { return scale * (offset + r.NormFloat64()) }
		compare[float64](t, r, normal)
		compare[float32](t, r, normal)
		compare[float64](t, r, func() float64 { return math.Exp(15 * r.NormFloat64()) })
		compare[uint8](t, r, func() float64 { return float64(r.IntN(256)) })
		compare[uint8](t, r, func() float64 { return float64(r.IntN(2)) })
	}
}

// compare puts half of the rows almost midway between two centres, where float32 cannot decide.
func compare[T Value](t *testing.T, r *rand.Rand, draw func() float64) {
	t.Helper()
	n, k, columns := 1+r.IntN(100), 1+r.IntN(40), 1+r.IntN(1<<r.IntN(10))
	centres, origin := make([]float64, k*columns), make([]float64, columns)
	for i := range centres {
		centres[i] = draw()
	}
	for j := range origin {
		origin[j] = float64(T(draw()))
	}
	var rows []T
	for i := range n {
		a, b, share := centres[r.IntN(k)*columns:], centres[r.IntN(k)*columns:],
			0.5+r.NormFloat64()*math.Pow(10, -2-9*r.Float64())
		for j := range columns {
			if i%2 == 0 {
				rows = append(rows, T(draw()))
			} else {
				rows = append(rows, T(share*a[j]+(1-share)*b[j]))
			}
		}
	}
	nan := math.NaN()
	rows = append(rows, slices.Repeat([]T{T(nan)}, 16)...)[:len(rows)]
	want := sweep(rows, centres, origin, Go)
	for isa := AVX2; isa <= widest(); isa++ {
		if got := sweep(rows, centres, origin, isa); want.labels == nil || !got.equal(want) {
			t.Fatalf("instruction set %d, %d rows of %d %T, %d centres:\ngot  %v\nwant %v", isa, n, columns, rows[0],
				k, got.labels, want.labels)
		}
	}
}

func TestRowWithoutDistance(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e200} {
		for _, centres := range [][]float64{{1, 2, 3}, {1, 2, 3, -4, 0, 6}} {
			for at := range 90 {
				rows := make([]float64, 90)
				rows[at] = bad
				for isa := range widest() + 1 {
					if sweep(rows, centres, make([]float64, 3), isa).labels != nil {
						t.Fatalf("instruction set %v: %v at %d got a label", isa, bad, at)
					}
				}
			}
		}
	}
}

func BenchmarkPass(b *testing.B) {
	needVectors(b)
	for _, columns := range []int{2, 32, 784} {
		for _, k := range []int{2, 16, 256} {
			b.Run(fmt.Sprintf("%dx%d", columns, k), func(b *testing.B) {
				r, rows, centres := rand.New(rand.NewPCG(1, 2)), make([]float32, 480*columns),
					make([]float64, k*columns)
				for i := range rows {
					rows[i] = float32(r.NormFloat64())
				}
				for i := range centres {
					centres[i] = r.NormFloat64()
				}
				f, sums := NewFinder[float32](Prepare(centres, make([]float64, columns), widest())),
					NewTable(k, columns)
				for b.Loop() {
					for rest := rows; len(rest) > 0; {
						rest = f.Take(rest)
						f.Assign()
						f.AddTo(sums)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(480*b.N), "ns/row")
			})
		}
	}
}
