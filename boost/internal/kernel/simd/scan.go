package simd

import (
	"math"
	"unsafe"
)

var laneBits = [8]int32{1, 2, 4, 8, 16, 32, 64, 128}

// Orders holds the examples of Lanes features in ascending order of value, interleaved.
type Orders struct {
	memory []byte
	cuts   []uint16 // Bit l of cuts[i] is set if the next value in lane l is larger.
	wide   bool
}

func indexBytes(examples int) int {
	if examples > math.MaxUint16+1 {
		return 4
	}
	return 2
}

// OrdersBytes is the memory that NewOrders needs.
func OrdersBytes(examples int) int { return examples * (Lanes*indexBytes(examples) + 2) }

// NewOrders lays out orders in zeroed memory.
func NewOrders(examples int, memory []byte) Orders {
	size := examples * Lanes * indexBytes(examples)
	return Orders{memory[:size], View[uint16](memory[size:][:2*examples]), indexBytes(examples) == 4}
}

// Set fills a lane from sorted words: a key in the upper half, the example in the lower.
func (o Orders) Set(lane int, sorted []uint64) {
	if o.wide {
		setOrder(View[uint32](o.memory)[lane:], sorted)
	} else {
		setOrder(View[uint16](o.memory)[lane:], sorted)
	}
	for i := range len(sorted) - 1 {
		o.cuts[i] |= uint16(min((sorted[i]^sorted[i+1])>>32, 1)) << lane
	}
}

func setOrder[I uint16 | uint32](order []I, sorted []uint64) {
	for i, word := range sorted {
		order[i*Lanes] = I(word)
	}
}

// Prefixes describes, for each lane, the sums of the signed weights from the start of some ranks on.
type Prefixes struct {
	// Sum is that of all of them. Lowest and Highest are over the cuts after each, and over the empty sum.
	Sum, Lowest, Highest [Lanes]int32
}

// Prefixes takes the ranks from first up to end, of which there must be some.
func (isa ISA) Prefixes(p *Prefixes, o Orders, weights []int32, first, end int) {
	cuts, order := o.cuts[first:end], o.memory[first*Lanes*indexBytes(len(o.cuts)):]
	switch _ = weights[len(o.cuts)-1]; {
	case isa.asm != nil && isa.asm.scan[Error][0] != nil:
		scan, totals := isa.asm.scan[Error][indexBytes(len(o.cuts))/4], [2]int32{}
		out := (*[3]Vector)(unsafe.Pointer(hidden(p)))
		scan(out, &order[0], &cuts[0], &weights[0], len(cuts), hidden(&totals), &laneBits)
	case o.wide:
		prefixesGo(p, View[uint32](order), cuts, weights)
	default:
		prefixesGo(p, View[uint16](order), cuts, weights)
	}
}

func prefixesGo[I uint16 | uint32](p *Prefixes, order []I, cuts []uint16, weights []int32) {
	for lane := range Lanes {
		var sum, lowest, highest int32
		for i, cut := range cuts {
			sum += weights[order[i*Lanes+lane]]
			atCut := sum & -int32(cut>>(lane&15)&1)
			lowest, highest = min(lowest, atCut), max(highest, atCut)
		}
		p.Sum[lane], p.Lowest[lane], p.Highest[lane] = sum, lowest, highest
	}
}

// Scan estimates each lane's least loss over all its cuts and the cut with an empty side.
// A weight's sign is its class; totals are the sums of the positive and the negative class.
func (isa ISA) Scan(least *[Lanes]float32, loss Loss, o Orders, weights []int32, totals [2]int32) {
	weights = weights[:len(o.cuts)]
	switch {
	case loss == Error:
		var p Prefixes
		isa.Prefixes(&p, o, weights, 0, len(weights))
		for lane := range least {
			least[lane] = float32(min(totals[1]+p.Lowest[lane], totals[0]-p.Highest[lane]))
		}
	case isa.asm != nil && isa.asm.scan[loss][0] != nil:
		var out [3]Vector
		scan := isa.asm.scan[loss][indexBytes(len(weights))/4]
		scan(hidden(&out), &o.memory[0], &o.cuts[0], &weights[0], len(weights), hidden(&totals), &laneBits)
		for lane, bits := range out[0] {
			least[lane] = math.Float32frombits(bits)
		}
	case o.wide:
		scanGo(least, loss, View[uint32](o.memory), o.cuts, weights, totals)
	default:
		scanGo(least, loss, View[uint16](o.memory), o.cuts, weights, totals)
	}
}

// Ranks stores the rank of each example in one lane.
func (o Orders) Ranks(ranks []float32, lane int) {
	if o.wide {
		setRanks(ranks, View[uint32](o.memory)[lane:], len(o.cuts))
	} else {
		setRanks(ranks, View[uint16](o.memory)[lane:], len(o.cuts))
	}
}

func setRanks[I uint16 | uint32](ranks []float32, order []I, examples int) {
	for rank := range examples {
		ranks[order[rank*Lanes]] = float32(rank)
	}
}

func scanGo[I uint16 | uint32](
	least *[Lanes]float32, loss Loss, order []I, cuts []uint16, weights []int32, totals [2]int32,
) {
	for lane := range least {
		var pos, neg int32
		best := loss.Estimate(0, 0, float32(totals[0]), float32(totals[1]))
		for i, cut := range cuts {
			w := weights[order[i*Lanes+lane]]
			pos, neg = pos+max(w, 0), neg-min(w, 0)
			if cut>>lane&1 != 0 {
				estimate := loss.Estimate(float32(pos), float32(neg), float32(totals[0]-pos), float32(totals[1]-neg))
				best = lesser(best, estimate)
			}
		}
		least[lane] = best
	}
}
