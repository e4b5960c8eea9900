package simd

import "math"

// Slack says, for each class, how Sums relate to the true weights.
type Slack struct {
	Total [2]float32 // This is at most the true total.
	Over  [2]float32 // A sum exceeds the true one by at most this.
	Under [2]float32 // A sum falls short of the true one by at most this.
}

// BinBounds has a bound for each bin of Lanes slots. That of a bin which needs none is not a number.
type BinBounds [MaxBins][Lanes]float32

// Bounds stores, for each slot, a lower bound on the loss of a cut inside any of its bins or at their edges.
// It leaves those of the last Lanes slots' single bins in byBin.
//
// Skip is laid out as the sums. Its bit 31-k marks a part's bin k as one that needs no bound, such as one that
// holds one value only. Invariants:
//   - The weight of a class above such a cut lies between the sums after and before the bin. Widened by the slack,
//     those sums give a box that holds the cut's true class weights.
//   - The loss is concave and falls as the sides get purer. So over the box it is least at one of the two corners
//     that have the most of one class and the least of the other.
//   - The totals are rounded down and the slack covers the rounding of the sums, both of which can only lower the
//     bound. Only Estimate may raise it, by less than Tolerance.
func (isa ISA) Bounds(bounds []float32, byBin *BinBounds, loss Loss, sums []Sums, skip []Vector, s *Slack) {
	groups := len(bounds) / Lanes
	parts := len(sums) / groups
	_, _ = skip[len(sums)-1], byBin[parts*Bins-1]
	if isa.asm != nil {
		box := [7][Lanes]float32{
			filled(s.Total[0]), filled(s.Total[1]), filled(-s.Over[0]), filled(-s.Over[1]),
			filled(s.Under[0]), filled(s.Under[1]), filled(1),
		}
		isa.asm.bound[loss](&bounds[0], &byBin[0][0], &sums[0][0][0][0], &skip[0][0], hidden(&box), groups, parts)
		return
	}
	for slot := range bounds {
		first := slot / Lanes * parts
		bounds[slot] = boundSlot(byBin, loss, sums[first:][:parts], skip[first:], slot%Lanes, s)
	}
}

func boundSlot(byBin *BinBounds, loss Loss, sums []Sums, skip []Vector, lane int, s *Slack) (least float32) {
	pos, neg := s.Total[0], s.Total[1]
	mostPos, mostNeg, least := pos, neg, float32(math.MaxFloat32)
	clip := func(x, total float32) float32 { return lesser(greater(x, 0), total) }
	for bin := range len(sums) * Bins {
		p, n := sums[bin/Bins][0][bin%Bins][lane], sums[bin/Bins][1][bin%Bins][lane]
		leastPos, leastNeg := clip(p-s.Over[0], pos), clip(n-s.Over[1], neg)
		bound := lesser(
			loss.Estimate(mostPos, leastNeg, pos-mostPos, neg-leastNeg),
			loss.Estimate(leastPos, mostNeg, pos-leastPos, neg-mostNeg))
		if skip[bin/Bins][lane]>>(31-bin%Bins)&1 != 0 {
			bound = math.Float32frombits(math.MaxUint32)
		}
		byBin[bin][lane], least = bound, lesser(bound, least)
		mostPos, mostNeg = clip(p+s.Under[0], pos), clip(n+s.Under[1], neg)
	}
	return least
}

// EdgeLimit returns a limit that the bound of no bin exceeds if it holds a lane's best cut, given the sums of all its
// parts. It is the loss of the best cut at an edge, with the slack added to both sides, as a loss never falls when
// weight is added.
func EdgeLimit(loss Loss, sums []Sums, lane int, s *Slack) float32 {
	least := float32(math.Inf(1))
	for bin := range len(sums)*Bins - 1 {
		p, n := sums[bin/Bins][0][bin%Bins][lane], sums[bin/Bins][1][bin%Bins][lane]
		least = lesser(least, loss.Estimate(
			p+s.Under[0], n+s.Under[1], s.Total[0]-p+s.Over[0], s.Total[1]-n+s.Over[1]))
	}
	return least * (1 + 2*Tolerance)
}
