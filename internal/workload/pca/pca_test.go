package pca

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/internal/workload/rows"
	"github.com/gridboost/gridboost/sched/farm"
)

func TestGramAgainstPlainLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 60 {
		b := &rows.Block{Rows: 1 + random.IntN(300), Columns: 1 + random.IntN(40)}
		values, origin := make([]float64, b.Rows*b.Columns), randomVector(b.Columns, uint64(trial))
		for i := range values {
			switch v := random.Float64(); trial % 3 {
			case 0:
				b.Uint8, values[i] = append(b.Uint8, uint8(256*v)), math.Floor(256*v)
			case 1:
				b.Float32, values[i] = append(b.Float32, float32(v)), float64(float32(v))
			default:
				b.Float64, values[i] = values, v
			}
		}
		for _, k := range []kernels{{}, accelerated()} {
			sums := make([]float64, gramSize(b.Columns))
			newGram(origin, k).add(sums, b)
			for i := range b.Columns + 1 {
				for j := range min(i+1, b.Columns) {
					want := 0.0
					for row := range slices.Chunk(values, b.Columns) {
						left := 1.0
						if i < b.Columns {
							left = row[i] - origin[i]
						}
						want = math.FMA(left, row[j]-origin[j], want)
					}
					if got := sums[gramAt(i, j)]; got != want {
						t.Fatalf("trial %d, columns %d and %d: got %v, want %v", trial, i, j, got, want)
					}
				}
			}
		}
	}
}

func checkOrthonormal(t *testing.T, vectors [][]float64) {
	t.Helper()
	for i, v := range vectors {
		for j, w := range vectors[:i+1] {
			if dot := floats.Dot(v, w); !(math.Abs(dot-float64((j+1)/(i+1))) < 1e-12) {
				t.Fatalf("vectors %d and %d have the product %v", i, j, dot)
			}
		}
	}
}

func TestIterationAgainstTheFullDecomposition(t *testing.T) {
	const n = 70
	var qr mat.QR
	var rotation mat.Dense
	qr.Factorize(mat.NewDense(n, n, randomVector(n*n, 1)))
	qr.QTo(&rotation)
	for name, spectrum := range map[string]func(i float64) float64{
		"even":     func(i float64) float64 { return 1e200 * i },
		"graded":   func(i float64) float64 { return math.Pow(0.5, i) },
		"equal":    func(float64) float64 { return 3 },
		"repeated": func(i float64) float64 { return math.Floor(i / 9) },
		"close":    func(i float64) float64 { return 1 + 1e-13*i },
		"low rank": func(i float64) float64 { return max(0, 3-i) },
	} {
		for _, rotated := range []bool{false, true} {
			a := mat.NewSymDense(n, nil)
			for i := range n {
				if rotated {
					a.SymRankOne(a, spectrum(float64(i)), rotation.ColView(i))
				} else {
					a.SetSym(i, i, spectrum(float64(i)))
				}
			}
			want, _, _ := leadingOfAll(a, n)
			values, vectors, found := leadingByIteration(a, n)
			if !found {
				t.Fatalf("%s: the iteration gives up", name)
			}
			checkOrthonormal(t, vectors)
			for i, v := range vectors {
				var image mat.VecDense
				image.MulVec(a, mat.NewVecDense(n, v))
				image.AddScaledVec(&image, -want[i], mat.NewVecDense(n, v))
				if math.Abs(values[i]-want[i]) > 1e-13*want[0] || image.Norm(2) > 1e-12*want[0] {
					t.Fatalf("%s: value %d is %v, not %v; its residual is %v", name, i, values[i], want[i],
						image.Norm(2))
				}
			}
		}
	}
}

func analyse(t *testing.T, x [][]float64, components int) (*Result, error) {
	path := filepath.Join(t.TempDir(), "x.npy")
	if err := safefile.Write(path, func(w io.Writer) error { return ndarray.WriteMatrix(w, x) }); err != nil {
		t.Fatal(err)
	}
	return Run(t.Context(), local.New(1)[0], farm.Config{Threads: 2}, rows.Source{Data: []string{path}}, components)
}

// The twin is a singular value decomposition of the data without their offset.
func TestAgainstSingularValues(t *testing.T) {
	for _, c := range []struct {
		rows, columns int
		offset        float64
	}{{2, 1, 0}, {9000, 12, 1e9}, {1500, 70, -1e9}, {5, 30, 1e9}, {20, 100, 0}, {7, 5000, 1e9}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			random, x, plain := rand.New(rand.NewPCG(2, 2)), make([][]float64, c.rows),
				mat.NewDense(c.rows, c.columns, nil)
			for i := range x {
				common := random.NormFloat64()
				for j := range c.columns {
					// Every fourth column is constant.
					x[i] = append(x[i], c.offset+0.1+float64((j+1)%4)*(common+random.NormFloat64()))
					plain.Set(i, j, x[i][j]-c.offset)
				}
			}
			var twin stat.PC
			var directions mat.Dense
			twin.PrincipalComponents(plain, nil)
			twin.VectorsTo(&directions)
			want := twin.VarsTo(nil)
			got, err := analyse(t, x, len(want))
			if err != nil {
				t.Fatal(err)
			}
			checkOrthonormal(t, got.Components)
			first := got.Components[0]
			if floats.Distance(got.Variances, want, math.Inf(1)) > 1e-12*want[0] || floats.Min(got.Variances) < 0 ||
				math.Abs(floats.Sum(got.Shares)-1) > 1e-12 {
				t.Errorf("got %v with the shares %v, want %v", got.Variances, got.Shares, want)
			}
			if math.Abs(floats.Dot(first, mat.Col(nil, 0, &directions))) < 1-1e-12 ||
				floats.Max(first) < -floats.Min(first) {
				t.Errorf("the first component is %v", first)
			}
			mean := c.offset + stat.Mean(mat.Col(nil, 0, plain), nil)
			if math.Abs(got.Mean[0]-mean) > 1e-15*math.Abs(mean)+1e-14 {
				t.Errorf("the first mean is %v, not %v", got.Mean[0], mean)
			}
		})
	}
}

func TestConstantData(t *testing.T) {
	for _, columns := range []int{3, 100, 2000} {
		got, err := analyse(t, slices.Repeat([][]float64{randomVector(columns, 1)}, 3), 0)
		if zeros := make([]float64, 3); err != nil || !slices.Equal(got.Variances, zeros) ||
			!slices.Equal(got.Shares, zeros) {
			t.Fatalf("got %v, %v", got, err)
		}
		checkOrthonormal(t, got.Components)
	}
}

func TestRefusals(t *testing.T) {
	hidden := slices.Repeat([][]float64{{1, 2}}, 1000)
	hidden[998] = []float64{1, math.Inf(-1)}
	for want, x := range map[string][][]float64{
		"needs at least 2":  {{1, 2}},
		"give 1 to 1":       {{1}, {2}},
		"overflow":          {{1e200, 0}, {-1e200, 1}},
		"row 999, column 2": hidden,
	} {
		if _, err := analyse(t, x, 2); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
