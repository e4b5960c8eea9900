package qap

import (
	"bytes"
	"compress/gzip"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/farm"
)

// randomProblem is not symmetric, has a diagonal, and with few levels has many optima.
func randomProblem(r *rand.Rand, size int, least, levels int64) *Problem {
	matrix := func() (rows [][]int64) {
		for range size {
			row := make([]int64, size)
			for k := range row {
				row[k] = least + r.Int64N(levels)
			}
			rows = append(rows, row)
		}
		return rows
	}
	return &Problem{size, matrix(), matrix()}
}

func bruteForce(p *Problem) int64 {
	least, locations := int64(math.MaxInt64), make([]uint8, p.Size)
	for _, permutation := range combin.Permutations(p.Size, p.Size) {
		for i, location := range permutation {
			locations[i] = uint8(location)
		}
		least = min(least, p.Cost(locations))
	}
	return least
}

func TestSearchEqualsBruteForceInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		p := randomProblem(r, 1+trial%7, -int64(trial%3), []int64{2, 3, 100}[trial%5%3])
		b, want := newBounder(p), bruteForce(p)
		var first []uint8
		for _, grain := range []int{1 << 30, 1, 3} {
			best, open := incumbent{Cost: math.MaxInt64}, []node{{Bound: math.MinInt64}}
			for len(open) > 0 {
				i := r.IntN(len(open))
				more, explored := b.explore(open[i], &best, grain)
				if open = append(slices.Delete(open, i, i+1), more...); explored > grain {
					t.Fatalf("%d nodes at a grain of %d", explored, grain)
				}
			}
			if first == nil {
				first = best.Locations
			}
			if best.Cost != want || p.Cost(best.Locations) != want || !slices.Equal(best.Locations, first) {
				t.Fatalf("%+v, grain %d: got %+v, want cost %d at %v", p, grain, best, want, first)
			}
		}
		if g := localSearch(p); g.Cost != p.Cost(g.Locations) {
			t.Fatalf("the guess %+v costs %d", g, p.Cost(g.Locations))
		}
	}
}

func TestSwapChange(t *testing.T) {
	p, at := randomProblem(rand.New(rand.NewPCG(3, 4)), 5, -5, 20), []uint8{3, 0, 4, 1, 2}
	for i := range at {
		for k := range i {
			want := p.Cost(at) + swapChange(p, at, i, k)
			if at[i], at[k] = at[k], at[i]; p.Cost(at) != want {
				t.Fatalf("swapping %d and %d gives %d, want %d", i, k, p.Cost(at), want)
			}
		}
	}
}

func TestRanksAndGrainChangeNothing(t *testing.T) {
	p := randomProblem(rand.New(rand.NewPCG(5, 6)), 8, 0, 4)
	want := bruteForce(p)
	var first []int
	for ranks, grain := range []int{1000, 1, 20} {
		search, comms := Search{Load: func() (*Problem, error) { return p, nil }, Grain: grain}, local.New(ranks+1)
		var others sync.WaitGroup
		for _, c := range comms[1:] {
			others.Go(func() { _, _ = Solve(t.Context(), c, farm.Config{}, search) })
		}
		s, err := Solve(t.Context(), comms[0], farm.Config{}, search)
		if others.Wait(); err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = s.Permutation
		}
		if s.Cost != want || !slices.Equal(s.Permutation, first) {
			t.Errorf("got %+v, want cost %d at %v", s, want, first)
		}
	}
}

func TestRootBounds(t *testing.T) {
	for name, want := range map[string]int64{
		"nug12": 493, "nug15": 963, "nug17": 1388, "had12": 1536, "chr12a": 7245, "tai12a": 195918,
	} {
		p, err := Read(mpitest.Shared(t, "data/qaplib/"+name+".dat"))
		if err != nil {
			t.Fatal(err)
		}
		if got := newBounder(p).bound(nil); got != want {
			t.Errorf("%s: the bound is %d, want %d", name, got, want)
		}
	}
}

func readContent(t *testing.T, content string) (*Problem, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "p.dat")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestSpellings(t *testing.T) {
	const plain = "2\n\n0 1\n-2 0\n\n5 6\n7 8\n"
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write([]byte(plain)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	want := &Problem{2, [][]int64{{0, 1}, {-2, 0}}, [][]int64{{5, 6}, {7, 8}}}
	for _, content := range []string{
		plain, zipped.String(), "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		strings.ReplaceAll(plain, "\n", "\r"), "2 0 1 -2 0 5 6 7 8",
		"# ours\n 2 17\n0\t1.0\n-2,0\n5 6 7 8e0\n\x1a",
	} {
		if got, err := readContent(t, content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v and %v", content, got, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                            "the file is empty",
		"257\n1":                         "257 is out of range",
		"0":                              "0 is out of range",
		"2\n0 1\n1 x":                    `line 3: "x" is not a whole number`,
		"2\n0 1.5":                       `line 2: "1.5" is not a whole number`,
		"1\nNaN 1":                       "not a whole number",
		"1\ninf 1":                       "too large",
		"2\n0 1 1 0\n0 1 1":              "have 8 entries, and the file has 7",
		"2\n0 1 1 0\n0 1 1 0 4":          "have 8 entries, and the file has 9",
		"2 17\n0 1 1 0\n0 1 1":           "line 1: a second number",
		"3 10\n2 1 3":                    "looks like a solution",
		"1\n4000000000000 4000000000000": "must not exceed 2^57",
	} {
		if _, err := readContent(t, content); err == nil || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), "p.dat") {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
