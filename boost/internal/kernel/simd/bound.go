package simd

import "math"

// Slack says, for each class, how Sums relate to the true weights.
type Slack struct {
	Total [2]float32 // This is at most the true total.
	Over  [2]float32 // A sum exceeds the true one by at most this.
	Under [2]float32 // A sum falls short of the true one by at most this.
}

// BinBounds returns, for each bin of one slot, a lower bound on the loss of a cut inside it or at its edges.
// Bit 31-k of skip marks a bin k that needs no bound, such as one that holds one value only. Invariants:
//   - The weight of a class above such a cut lies between the sums after and before the bin. Widened by the slack,
//     those sums give a box that holds the cut's true class weights.
//   - The loss is concave and falls as the sides get purer. So over the box it is least at one of the two corners
//     that have the most of one class and the least of the other.
//   - The totals are rounded down and the slack covers the rounding of the sums, both of which can only lower the
//     bound. Only Estimate may raise it, by less than Tolerance.
func BinBounds(loss Loss, sums []Sums, skip uint32, slot int, s *Slack) (bounds [Bins]float32) {
	group, lane := &sums[slot/Lanes], slot%Lanes
	pos, neg := s.Total[0], s.Total[1]
	mostPos, mostNeg := pos, neg
	clip := func(x, total float32) float32 { return lesser(greater(x, 0), total) }
	for bin := range bounds {
		p, n := group[0][bin][lane], group[1][bin][lane]
		leastPos, leastNeg := clip(p-s.Over[0], pos), clip(n-s.Over[1], neg)
		bounds[bin] = lesser(
			loss.Estimate(mostPos, leastNeg, pos-mostPos, neg-leastNeg),
			loss.Estimate(leastPos, mostNeg, pos-leastPos, neg-mostNeg))
		if skip>>(31-bin)&1 != 0 {
			bounds[bin] = math.MaxFloat32
		}
		mostPos, mostNeg = clip(p+s.Under[0], pos), clip(n+s.Under[1], neg)
	}
	return bounds
}

// EdgeLimit returns a limit that the bound of no bin exceeds if it holds the slot's best cut. It is the loss of the
// best cut at an edge, with the slack added to both sides, as a loss never falls when weight is added.
func EdgeLimit(loss Loss, sums []Sums, slot int, s *Slack) float32 {
	group, lane := &sums[slot/Lanes], slot%Lanes
	least := float32(math.Inf(1))
	for bin := range Bins - 1 {
		p, n := group[0][bin][lane], group[1][bin][lane]
		least = lesser(least, loss.Estimate(
			p+s.Under[0], n+s.Under[1], s.Total[0]-p+s.Over[0], s.Total[1]-n+s.Over[1]))
	}
	return least * (1 + 2*Tolerance)
}

// Bounds stores the least of each slot's BinBounds.
func (isa ISA) Bounds(bounds []float32, loss Loss, sums []Sums, skip []uint32, s *Slack) {
	bounds, skip = bounds[:len(sums)*Lanes], skip[:len(sums)*Lanes]
	if isa.asm != nil {
		box := [7][Lanes]float32{
			filled(s.Total[0]), filled(s.Total[1]), filled(-s.Over[0]), filled(-s.Over[1]),
			filled(s.Under[0]), filled(s.Under[1]), filled(1),
		}
		isa.asm.bound[loss](&bounds[0], &sums[0][0][0][0], &skip[0], hidden(&box), len(sums))
		return
	}
	for slot := range bounds {
		bounds[slot] = math.MaxFloat32
		for _, bound := range BinBounds(loss, sums, skip[slot], slot, s) {
			bounds[slot] = lesser(bounds[slot], bound)
		}
	}
}
