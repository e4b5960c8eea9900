package simplex

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
)

var inf = math.Inf(1)

func small(r *rand.Rand) float64 { return float64(r.IntN(7) - 3) }

// randomBounds are small whole numbers, so that most vertices are degenerate.
func randomBounds(r *rand.Rand) (lower, upper float64) {
	lower, upper = -float64(r.IntN(3)), float64(r.IntN(3))
	switch r.IntN(12) {
	case 0, 1, 2:
		return lower, inf
	case 3, 4, 5:
		return -inf, upper
	case 6:
		return -inf, inf
	case 7:
		return lower + 2, upper + 2
	}
	return lower, upper
}

func randomProblem(r *rand.Rand, size int) (p Problem) {
	rows, columns := r.IntN(size), 1+r.IntN(size)
	for range columns {
		var entries []Entry
		for i := range rows {
			if r.IntN(2) == 0 {
				entries = append(entries, Entry{i, small(r)})
			}
		}
		p.Columns, p.Cost = append(p.Columns, entries), append(p.Cost, small(r))
	}
	for range rows + columns {
		lower, upper := randomBounds(r)
		p.Lower, p.Upper = append(p.Lower, lower), append(p.Upper, upper)
	}
	return p
}

// proves checks an answer by duality, from the problem alone.
func proves(p Problem, s *Solver, status Status) bool {
	const tolerance = 1e-7
	n, ok := len(p.Columns), true
	// walk returns the cost of some columns' values, and checks them and their rows against the bounds.
	walk := func(value func(int) float64, inside func(v int, value float64) bool) (cost float64) {
		all := make([]float64, len(p.Lower))
		for j, column := range p.Columns {
			all[j], cost = value(j), cost+p.Cost[j]*value(j)
			for _, e := range column {
				all[n+e.Row] += e.Value * value(j)
			}
		}
		for v, value := range all {
			ok = ok && inside(v, value)
		}
		return cost
	}
	cost, weight := 0.0, 0.0
	if status != Infeasible {
		cost, weight = walk(s.Value, func(v int, x float64) bool {
			return x > p.Lower[v]-tolerance && x < p.Upper[v]+tolerance
		}), 1
	}
	if status == Unbounded {
		slope := walk(s.Ray, func(v int, x float64) bool {
			return (x > -tolerance || p.Lower[v] == -inf) && (x < tolerance || p.Upper[v] == inf)
		})
		return ok && slope < -tolerance
	}
	for j, column := range p.Columns {
		sum := s.Multiplier(j)
		for _, e := range column {
			sum += e.Value * s.Multiplier(n+e.Row)
		}
		ok = ok && math.Abs(sum-weight*p.Cost[j]) < tolerance
	}
	bound := 0.0
	for v := range p.Lower {
		if m := s.Multiplier(v); m != 0 {
			bound += min(m*p.Lower[v], m*p.Upper[v])
		}
	}
	if status == Infeasible {
		return ok && bound > tolerance
	}
	return ok && math.Abs(bound-cost) < tolerance && math.Abs(s.Objective()-cost) < tolerance
}

func TestEveryAnswerHasItsProof(t *testing.T) {
	seen := map[Status]int{}
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 1))
		p := randomProblem(r, []int{4, 10, 40}[seed%3])
		s := New(p)
		for step := range 8 {
			status, err := s.Solve()
			if seen[status]++; err != nil || !proves(p, s, status) {
				t.Fatalf("seed %d, change %d: status %d is not proved (%v)", seed, step, status, err)
			}
			switch j, v := r.IntN(len(p.Columns)), r.IntN(len(p.Lower)); r.IntN(4) {
			case 0:
				p.Lower[v], p.Upper[v] = randomBounds(r)
				s.SetBounds(v, p.Lower[v], p.Upper[v])
			case 1:
				p.Cost[j] = small(r)
				s.SetCost(j, p.Cost[j])
			case 2:
				for k := range p.Columns[j] {
					p.Columns[j][k].Value = small(r)
					s.SetCoefficient(j, k, p.Columns[j][k].Value)
				}
			default:
				basis := s.Basis()
				basis[v] = Position(r.IntN(4))
				s.SetBasis(basis)
			}
		}
	}
	if min(seen[Optimal], seen[Infeasible], seen[Unbounded]) < 500 {
		t.Errorf("too few of some status: %v", seen)
	}
}

// The problems are dense and not degenerate, as gonum's method needs.
func TestAgreesWithGonum(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 2))
		rows := 1 + r.IntN(8)
		columns := rows + 1 + r.IntN(8)
		a, b, p := mat.NewDense(rows, columns, nil), make([]float64, rows), Problem{Columns: make([][]Entry, columns)}
		for j := range columns {
			x := r.Float64()
			for i := range rows {
				a.Set(i, j, r.NormFloat64())
				p.Columns[j], b[i] = append(p.Columns[j], Entry{i, a.At(i, j)}), b[i]+x*a.At(i, j)
			}
			p.Cost, p.Lower, p.Upper = append(p.Cost, r.Float64()), append(p.Lower, 0), append(p.Upper, inf)
		}
		p.Lower, p.Upper = append(p.Lower, b...), append(p.Upper, b...)
		want, _, err := lp.Simplex(p.Cost, a, b, 1e-10, nil)
		if err != nil {
			t.Fatalf("seed %d: gonum: %v", seed, err)
		}
		s := New(p)
		if status, err := s.Solve(); err != nil || status != Optimal || math.Abs(s.Objective()-want) > 1e-9 {
			t.Errorf("seed %d: got %g with status %d (%v), want %g", seed, s.Objective(), status, err, want)
		}
	}
}

// Beale's example makes the textbook rule cycle.
func TestPrimalMethodDoesNotCycle(t *testing.T) {
	s := New(Problem{
		Columns: [][]Entry{{{0, 0.25}, {1, 0.5}}, {{0, -8}, {1, -12}}, {{0, -1}, {1, -0.5}, {2, 1}}, {{0, 9}, {1, 3}}},
		Cost:    []float64{-0.75, 20, -0.5, 6},
		Lower:   []float64{0, 0, 0, 0, -inf, -inf, -inf},
		Upper:   []float64{inf, inf, inf, inf, 0, 0, 1},
	})
	if status, err := s.Solve(); err != nil || status != Optimal || math.Abs(s.Objective()+1.25) > 1e-12 {
		t.Errorf("got %g with status %d (%v), want -1.25", s.Objective(), status, err)
	}
}
