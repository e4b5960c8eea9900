package kmeans

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/workload/rows"
	"github.com/gridboost/gridboost/sched/farm"
)

func saved(t *testing.T, columns int, values ...float64) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "x.npy")
	file, err := binary.Append(ndarray.NumPyHeader("<f8", len(values)/columns, columns), binary.LittleEndian, values)
	if err := errors.Join(err, os.WriteFile(path, file, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func attempt(t *testing.T, data string, s Settings) (*Result, error) {
	s.Source = rows.Source{Data: []string{data}}
	return Run(t.Context(), local.New(1)[0], farm.Config{Threads: 2}, s)
}

func cluster(t *testing.T, data string, s Settings) *Result {
	t.Helper()
	r, err := attempt(t, data, s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWorkedExamples(t *testing.T) {
	for name, c := range map[string]struct {
		rows, start []float64
		iterations  int
		want        string
	}{
		"two groups":     {[]float64{0, 2, 10, 14}, []float64{0, 2}, 9, "[[1] [12]] [2 2] 10 3 true"},
		"only assigning": {[]float64{1, 5}, []float64{0, 2, 4}, 0, "[[0] [2] [4]] [1 0 1] 2 0 false"},
		"farthest rows refill": {[]float64{-9, 0, 2, 4, 9}, []float64{0, 50, 60}, 1,
			"[[2] [-9] [9]] [3 1 1] 8 1 false"},
		"an emptied donor stays": {[]float64{0, 2, 20}, []float64{1, 15, 99}, 1,
			"[[1] [15] [20]] [2 0 1] 2 1 false"},
		"no row is left to fill one": {[]float64{3, 3, 7, 7}, []float64{3, 7, 8}, 9, "[[3] [7] [8]] [2 2 0] 0 1 true"},
	} {
		r := cluster(t, saved(t, 1, c.rows...), Settings{Init: saved(t, 1, c.start...), Iterations: c.iterations})
		if got := fmt.Sprint(r.Centers, r.Sizes, r.Inertia, r.Iterations, r.Converged); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestInertiaIsThePlainSumOfSquaredDistances(t *testing.T) {
	const n, columns = 3001, 37
	random, values := rand.New(rand.NewPCG(5, 6)), make([]float64, n*columns)
	for i := range values {
		values[i] = 100 + random.NormFloat64()
	}
	data := saved(t, columns, values...)
	for _, s := range []Settings{
		{Clusters: 1}, {Clusters: 5, Iterations: 3, ISA: "go"}, {Clusters: 17, Iterations: 8},
	} {
		r, want := cluster(t, data, s), 0.0
		for row := range slices.Chunk(values, columns) {
			least := math.Inf(1)
			for _, centre := range r.Centers {
				squares := 0.0
				for j, v := range row {
					squares += (v - centre[j]) * (v - centre[j])
				}
				least = min(least, squares)
			}
			want += least
		}
		if !(math.Abs(r.Inertia/want-1) < 1e-12) {
			t.Errorf("%d clusters: the inertia is %v, want %v", s.Clusters, r.Inertia, want)
		}
	}
}

func TestRefillingSpansChunks(t *testing.T) {
	values := make([]float64, 5000)
	values[4000], values[10], values[2500], values[4999] = 9, -8, 8, 7
	r := cluster(t, saved(t, 1, values...), Settings{Init: saved(t, 1, 0, 100, 200, 300), Iterations: 1})
	if got, want := slices.Concat(r.Centers[1:]...), []float64{9, -8, 8}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFewerDistinctRowsThanClusters(t *testing.T) {
	data := saved(t, 2, slices.Repeat([]float64{0.1, 0.7, 0.3, -0.2, 1.9, 0.6}, 700)...)
	for _, tolerance := range []float64{1e-4, 0} {
		r := cluster(t, data, Settings{Clusters: 5, Iterations: 300, Tolerance: tolerance})
		if sizes := slices.Sorted(slices.Values(r.Sizes)); !r.Converged || r.Inertia > 1e-20 ||
			!slices.Equal(sizes, []int64{0, 0, 700, 700, 700}) {
			t.Errorf("tolerance %v: sizes %v, inertia %v, converged %v", tolerance, r.Sizes, r.Inertia, r.Converged)
		}
	}
}

func TestSeedingFindsGroupsInSortedRows(t *testing.T) {
	const groups, size = 12, 1000
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, groups*size)
	for i := range values {
		values[i] = float64(i/size*100) + random.NormFloat64()
	}
	data := saved(t, 1, values...)
	a, b := cluster(t, data, Settings{Clusters: groups, Seed: 1}), cluster(t, data, Settings{Clusters: groups, Seed: 2})
	if want := slices.Repeat([]int64{size}, groups); !slices.Equal(a.Sizes, want) || !slices.Equal(b.Sizes, want) {
		t.Errorf("the sizes are %v and %v", a.Sizes, b.Sizes)
	}
	if reflect.DeepEqual(a.Centers, b.Centers) {
		t.Error("the seed changes nothing")
	}
}

func TestSavedCentresGiveTheSameLabels(t *testing.T) {
	data := saved(t, 2, 0, 0, 9, 9.5, 0, 0.1, 9, 9, 1, 0)
	first := cluster(t, data, Settings{Init: saved(t, 2, 0, 0, 1, 1), Iterations: 9})
	var centres, labels bytes.Buffer
	path := filepath.Join(t.TempDir(), "centres.npy")
	if err := errors.Join(first.WriteCenters(&centres, true), os.WriteFile(path, centres.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	again := cluster(t, data, Settings{Init: path})
	err := again.WriteLabels(t.Context(), &labels, false)
	if err != nil || labels.String() != "0\n1\n0\n1\n0\n" || !reflect.DeepEqual(again.Centers, first.Centers) {
		t.Errorf("labels %q, centres %v and %v, error %v", &labels, first.Centers, again.Centers, err)
	}
}

func TestBadInput(t *testing.T) {
	four, late := saved(t, 1, 1, 2, 3, 4), make([]float64, 20000)
	late[19001] = math.NaN()
	for want, c := range map[string]struct {
		data string
		s    Settings
	}{
		"4 rows, too few for 5":        {four, Settings{Clusters: 5}},
		"--clusters -1":                {four, Settings{Clusters: -1}},
		"--iterations -1":              {four, Settings{Clusters: 1, Iterations: -1}},
		"--tolerance NaN":              {four, Settings{Clusters: 1, Tolerance: math.NaN()}},
		`"mmx" is not available`:       {four, Settings{Clusters: 1, ISA: "mmx"}},
		"the centres have 2 columns":   {four, Settings{Init: saved(t, 2, 1, 2)}},
		"2 centres, but --clusters is": {four, Settings{Init: saved(t, 1, 1, 2), Clusters: 3}},
		"row 2, column 1":              {four, Settings{Init: saved(t, 1, 1, math.Inf(1))}},
		"row 9501, column 2":           {saved(t, 2, late...), Settings{Init: saved(t, 2, 0, 0, 1, 1), Iterations: 1}},
		"beyond float64":               {saved(t, 1, 1e200, -1e200, 0), Settings{Clusters: 2, Iterations: 1}},
	} {
		if _, err := attempt(t, c.data, c.s); !errors.As(err, new(farm.InputError)) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}
