package simplex

import "math"

// maxDegeneratePivots is the number of pivots in a row that may gain nothing before a remedy is taken.
const maxDegeneratePivots = 30

// pivotLimit is far above what either method needs.
func (s *Solver) pivotLimit() int { return 1000 + 50*len(s.value) }

// placeNonbasic puts each nonbasic variable at the bound that its reduced cost asks for. Where there
// is no such bound it shifts the cost instead, which the primal method makes up for.
func (s *Solver) placeNonbasic() {
	for k, v := range s.nonbasic {
		cost := s.reduced[k]
		hasLower, hasUpper := s.lower[v] >= -math.MaxFloat64, s.upper[v] <= math.MaxFloat64
		wantsUpper := cost < -s.dualTolerance || cost <= s.dualTolerance && s.position[v] == AtUpper
		switch {
		case hasUpper && (wantsUpper || !hasLower):
			s.setNonbasic(v, AtUpper)
		case hasLower:
			s.setNonbasic(v, AtLower)
		default:
			s.setNonbasic(v, AtZero)
		}
		if math.Abs(cost) > s.dualTolerance && s.canMove(v, -cost) {
			s.reduced[k], s.priced = -cost, false
			if s.position[v] == AtZero {
				s.reduced[k] = 0
			}
		}
	}
}

// perturb breaks the ties among the reduced costs, in which the dual method could cycle.
func (s *Solver) perturb() {
	for k, v := range s.nonbasic {
		_, fraction := math.Modf(float64(float64(v+s.pivots) * math.Phi))
		shift := float64(1000 * s.dualTolerance * (1 + fraction))
		switch s.position[v] {
		case AtLower:
			s.reduced[k] += shift
		case AtUpper:
			s.reduced[k] -= shift
		}
	}
	s.priced = false
}

// dual pivots until the basis is feasible, and then returns Optimal.
func (s *Solver) dual() Status {
	idle := 0
	for range s.pivotLimit() {
		r, bound, excess := s.mostInfeasible()
		if r < 0 {
			return Optimal
		}
		sign := 1.0
		if bound == AtUpper {
			sign = -1
		}
		q := s.dualRatio(s.row(r), sign)
		if q < 0 {
			if s.proveInfeasible(r, sign, excess) {
				return Infeasible
			}
			s.primalTolerance = 2 * excess
			continue
		}
		if idle++; math.Abs(s.reduced[q]) > s.dualTolerance {
			idle = 0
		}
		if s.reduced[q]*s.row(r)[q]*sign < 0 { // A small pivot would magnify this slightly wrong sign.
			s.reduced[q], s.priced = 0, false
		}
		if s.pivot(r, q, bound); idle > maxDegeneratePivots {
			s.perturb()
			idle = 0
		}
	}
	return stalled
}

// mostInfeasible returns the row whose variable is furthest beyond a bound, or -1.
func (s *Solver) mostInfeasible() (r int, bound Position, excess float64) {
	r = -1
	for i, v := range s.basic {
		beyond, side := s.lower[v]-s.value[v], AtLower
		if beyond <= 0 {
			beyond, side = s.value[v]-s.upper[v], AtUpper
		}
		if beyond > excess && beyond > s.primalTolerance+float64(drift*math.Abs(s.value[v])) {
			r, bound, excess = i, side, beyond
		}
	}
	return r, bound, excess
}

// dualRatio picks the column that moves a row's variable in the direction of a sign at the least
// cost, or -1. Among those nearly as cheap it takes the largest pivot, by Harris's rule.
func (s *Solver) dualRatio(row []float64, sign float64) int {
	s.moved = s.moved[:0]
	limit := math.Inf(1)
	for k, a := range row {
		if math.Abs(a) > pivotTolerance && s.canMove(s.nonbasic[k], sign*a) {
			s.moved = append(s.moved, k)
			limit = min(limit, max(s.reduced[k]/(sign*a), 0)+s.dualTolerance/(2*math.Abs(a)))
		}
	}
	best, size := -1, 0.0
	for _, k := range s.moved {
		if a := row[k]; math.Abs(a) > size && s.reduced[k]/(sign*a) <= limit {
			best, size = k, math.Abs(a)
		}
	}
	return best
}

// proveInfeasible takes the multipliers from a row that no pivot can make feasible. It reports false if the
// excess may be a rounding error.
func (s *Solver) proveInfeasible(r int, sign, excess float64) bool {
	clear(s.certificate)
	s.certificate[s.basic[r]] = sign
	size := 0.0
	for k, a := range s.row(r) {
		if v := s.nonbasic[k]; math.Abs(a) > drift && !s.canMove(v, sign*a) {
			s.certificate[v] = -sign * a
			size += math.Abs(a * s.value[v])
		}
	}
	return excess > 20*strictTolerance+float64(drift*size)
}
