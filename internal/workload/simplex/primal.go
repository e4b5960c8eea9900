package simplex

import "math"

// primal pivots from a feasible basis to an optimal one. While it gains nothing it follows Bland's
// rule, which cannot cycle.
func (s *Solver) primal() Status {
	idle := 0
	for range s.pivotLimit() {
		bland := idle > maxDegeneratePivots
		q := s.entering(bland)
		if q < 0 {
			s.proveOptimal()
			return Optimal
		}
		v, sign := s.nonbasic[q], math.Copysign(1, -s.reduced[q])
		r, step := s.primalRatio(q, sign, bland)
		switch span := s.upper[v] - s.lower[v]; {
		case r >= 0 && step < span:
			s.pivot(r, q, towards(sign*s.row(r)[q]))
		case math.IsInf(span, 1):
			s.proveUnbounded(q, sign)
			return Unbounded
		default:
			s.move(q, float64(sign*span))
			s.setNonbasic(v, towards(sign))
		}
		if idle++; step > s.primalTolerance {
			idle = 0
		}
	}
	return stalled
}

func towards(sign float64) Position {
	if sign > 0 {
		return AtUpper
	}
	return AtLower
}

// entering returns the column that lowers the cost fastest, or that of the first variable that lowers it, or -1.
func (s *Solver) entering(first bool) int {
	best := -1
	for k, cost := range s.reduced {
		if math.Abs(cost) <= s.dualTolerance || !s.canMove(s.nonbasic[k], -cost) {
			continue
		}
		if best < 0 || first && s.nonbasic[k] < s.nonbasic[best] ||
			!first && math.Abs(cost) > math.Abs(s.reduced[best]) {
			best = k
		}
	}
	return best
}

// primalRatio returns the row that stops column q soonest, or -1, and the step until then. Among
// near ties it takes the largest pivot, or the first variable.
func (s *Solver) primalRatio(q int, sign float64, first bool) (r int, step float64) {
	room := func(i int) (steps, size float64) {
		a, v := sign*s.row(i)[q], s.basic[i]
		if math.Abs(a) <= pivotTolerance {
			return math.Inf(1), 1
		}
		return max((s.valueAt(v, towards(a))-s.value[v])/a, 0), math.Abs(a)
	}
	limit := math.MaxFloat64
	for i := range s.basic {
		steps, size := room(i)
		limit = min(limit, steps+s.primalTolerance/(2*size))
	}
	r, step = -1, math.Inf(1)
	largest := 0.0
	for i, v := range s.basic {
		if steps, size := room(i); steps <= limit && (r < 0 || first && v < s.basic[r] || !first && size > largest) {
			r, step, largest = i, steps, size
		}
	}
	return r, step
}

func (s *Solver) proveOptimal() {
	clear(s.certificate)
	for k, v := range s.nonbasic {
		if math.Abs(s.reduced[k]) > s.dualTolerance/1000 && !s.canMove(v, -s.reduced[k]) {
			s.certificate[v] = s.reduced[k]
		}
	}
}

func (s *Solver) proveUnbounded(q int, sign float64) {
	clear(s.certificate)
	s.certificate[s.nonbasic[q]] = sign
	for i, v := range s.basic {
		if a := s.row(i)[q]; math.Abs(a) > drift {
			s.certificate[v] = sign * a
		}
	}
}
