package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// masses are the weights of the two classes on one side of a cut.
type masses struct{ pos, neg reg.VecVirtual }

// loss mirrors Loss.Estimate in package simd.
func (t target) loss(kind string, a, b masses, one Op) reg.VecVirtual {
	switch kind {
	case "Error":
		return t.apply(VMINPS, t.apply(VADDPS, a.pos, b.neg), t.apply(VADDPS, a.neg, b.pos))
	case "Squared":
		massA, productA := t.apply(VMAXPS, t.apply(VADDPS, a.pos, a.neg), one), t.apply(VMULPS, a.pos, a.neg)
		massB, productB := t.apply(VMAXPS, t.apply(VADDPS, b.pos, b.neg), one), t.apply(VMULPS, b.pos, b.neg)
		VMULPS(massB, productA, productA)
		VMULPS(massA, productB, productB)
		return t.apply(VDIVPS, t.apply(VADDPS, productA, productB), t.apply(VMULPS, massA, massB))
	default:
		rootA, rootB := t.apply(VMULPS, a.pos, a.neg), t.apply(VMULPS, b.pos, b.neg)
		VSQRTPS(rootA, rootA)
		VSQRTPS(rootB, rootB)
		return t.apply(VADDPS, rootA, rootB)
	}
}

func (t target) gather(table Mem, order Mem, indexBytes int) reg.VecVirtual {
	if !t.avx512() {
		return t.loadEach(table, order, indexBytes)
	}
	index, w, all := t.vec(), t.zero(), K()
	if indexBytes == 2 {
		VPMOVZXWD(order, index)
	} else {
		VMOVUPS(order, index)
	}
	KXNORW(reg.K0, reg.K0, all)
	VPGATHERDD(table.Idx(index, 4), all, w)
	return w
}

// loadEach stands in for AVX2's gather, which is microcoded on many processors that lack AVX-512.
func (t target) loadEach(table Mem, order Mem, indexBytes int) reg.VecVirtual {
	var lanes []reg.VecVirtual
	for pair := range t.lanes / 2 {
		first, second := GP64(), GP64()
		if indexBytes == 2 {
			MOVL(order.Offset(4*pair), second.As32())
			MOVWLZX(second.As16(), first.As32())
		} else {
			MOVQ(order.Offset(8*pair), second)
			MOVL(second.As32(), first.As32())
		}
		SHRQ(U8(8*indexBytes), second)
		both := t.broadcast(table.Idx(first, 4))
		VPBLENDD(U8(0xaa), t.broadcast(table.Idx(second, 4)), both, both)
		lanes = append(lanes, both)
	}
	VPBLENDD(U8(0xcc), lanes[1], lanes[0], lanes[0])
	VPBLENDD(U8(0xcc), lanes[3], lanes[2], lanes[2])
	VPBLENDD(U8(0xf0), lanes[2], lanes[0], lanes[0])
	return lanes[0]
}

// cutMask returns a function that zeroes the lanes in which no cut may follow this example.
func (t target) cutMask(cuts Mem, laneBits Mem) func(v reg.VecVirtual) reg.VecVirtual {
	if t.avx512() {
		allowed := K()
		KMOVW(cuts, allowed)
		return func(v reg.VecVirtual) reg.VecVirtual {
			masked := t.vec()
			VMOVDQA32_Z(v, allowed, masked)
			return masked
		}
	}
	allowed := t.vec()
	VPBROADCASTB(cuts, allowed)
	VPAND(laneBits, allowed, allowed)
	VPCMPEQD(laneBits, allowed, allowed)
	return func(v reg.VecVirtual) reg.VecVirtual { return t.apply(three(VPAND), v, allowed) }
}

func (t target) scan(kind string, indexBytes int) {
	t.function(fmt.Sprint("scan", kind, 8*indexBytes),
		"func(out *[3][16]uint32, order *byte, cuts *uint16, weights *int32, n int, "+
			"totals *[2]int32, laneBits *[8]int32)",
		"takes 16 interleaved orders. For Error it stores their simd.Prefixes, and otherwise their least loss.")
	out, weights, totals, laneBits := pointer("out"), pointer("weights"), pointer("totals"), pointer("laneBits")
	all := masses{t.broadcast(totals), t.broadcast(totals.Offset(4))}
	// Both halves go through memory together where the registers allow it.
	together := 1
	if kind == "Error" {
		together = t.halves()
	}
	for first := 0; first < t.halves(); first += together {
		order, cuts, n := pointer("order"), pointer("cuts"), integer("n")
		var scanners []scanner
		for range together {
			scanners = append(scanners, t.scanner(kind, all))
		}
		repeat(n, 1, func() {
			PREFETCHT0(order.Offset(1024))
			for i, s := range scanners {
				half := first + i
				gathered := t.gather(weights, order.Offset(half*t.lanes*indexBytes), indexBytes)
				s.step(gathered, t.cutMask(cuts.Offset(half), laneBits))
			}
			advance(order, 16*indexBytes)
			advance(cuts, 2)
		})
		for i, s := range scanners {
			for k, result := range s.results {
				VMOVUPS(result, out.Offset(k*lineBytes+(first+i)*t.bytes()))
			}
		}
	}
	t.finish()
}

// scanner keeps the running sums of one vector of orders.
type scanner struct {
	step    func(w reg.VecVirtual, atCut func(reg.VecVirtual) reg.VecVirtual)
	results []reg.VecVirtual
}

func (t target) scanner(kind string, all masses) scanner {
	if kind == "Error" {
		sum, lowest, highest := t.zero(), t.zero(), t.zero()
		return scanner{
			func(w reg.VecVirtual, atCut func(reg.VecVirtual) reg.VecVirtual) {
				VPADDD(w, sum, sum)
				candidate := atCut(sum)
				VPMINSD(candidate, lowest, lowest)
				VPMAXSD(candidate, highest, highest)
			},
			[]reg.VecVirtual{sum, lowest, highest},
		}
	}
	sum, zero, one := masses{t.zero(), t.zero()}, t.zero(), t.constant(math.Float32bits(1))
	least := t.constant(math.Float32bits(math.MaxFloat32))
	return scanner{
		func(w reg.VecVirtual, atCut func(reg.VecVirtual) reg.VecVirtual) {
			VPADDD(t.apply(VPMAXSD, w, zero), sum.pos, sum.pos)
			VPSUBD(t.apply(VPMINSD, w, zero), sum.neg, sum.neg)
			pos, neg := atCut(sum.pos), atCut(sum.neg)
			above := masses{t.float(t.apply(VPSUBD, all.pos, pos)), t.float(t.apply(VPSUBD, all.neg, neg))}
			VMINPS(t.loss(kind, masses{t.float(pos), t.float(neg)}, above, one), least, least)
		},
		[]reg.VecVirtual{least},
	}
}

func (t target) bound(kind string) {
	t.function("bound"+kind,
		"func(bounds, byBin, sums *float32, skip *uint32, box *[7][16]float32, groups, parts int)",
		"takes the least loss over the boxes of each feature's bins.")
	bounds, sums, skipAt, box := pointer("bounds"), pointer("sums"), pointer("skip"), pointer("box")
	const classBytes = 16 * lineBytes
	totalPos, totalNeg, one := box, box.Offset(lineBytes), box.Offset(6*lineBytes)
	all, zero := masses{t.load(totalPos), t.load(totalNeg)}, t.zero()
	corner := func(pos, neg reg.VecVirtual) reg.VecVirtual {
		rest := masses{t.apply(VSUBPS, all.pos, pos), t.apply(VSUBPS, all.neg, neg)}
		return t.loss(kind, masses{pos, neg}, rest, one)
	}
	widened := func(sum Mem, by int, total reg.VecVirtual) reg.VecVirtual {
		return t.apply(VMINPS, t.apply(VMAXPS, t.apply(VADDPS, t.load(sum), box.Offset(by*lineBytes)), zero), total)
	}
	repeat(integer("groups"), 1, func() {
		for half := range t.halves() {
			offset := func(m Mem) Mem { return Mem{Base: address(m.Offset(half * t.bytes()))} }
			at, flags, byBin := offset(sums), offset(skipAt), offset(pointer("byBin"))
			least := t.constant(math.Float32bits(math.MaxFloat32))
			most := masses{t.load(all.pos), t.load(all.neg)}
			repeat(integer("parts"), 1, func() {
				skip := t.load(flags)
				repeat(counter(16), 1, func() {
					a := corner(most.pos, widened(at.Offset(classBytes), 3, all.neg))
					VMINPS(corner(widened(at, 2, all.pos), most.neg), a, a)
					// Losses are not negative, so they order as integers, and all ones never wins.
					skipped := t.vec()
					VPSRAD(U8(31), skip, skipped)
					VPADDD(skip, skip, skip)
					t.or(skipped, a, a)
					VMOVUPS(a, byBin)
					VPMINUD(a, least, least)
					VMOVUPS(widened(at, 4, all.pos), most.pos)
					VMOVUPS(widened(at.Offset(classBytes), 5, all.neg), most.neg)
					advance(at, lineBytes)
					advance(byBin, lineBytes)
				})
				advance(at, classBytes)
				advance(flags, lineBytes)
			})
			VMOVUPS(least, bounds.Offset(half*t.bytes()))
			if half == t.halves()-1 {
				LEAQ(at.Offset(-half*t.bytes()), sums.Base)
				LEAQ(flags.Offset(-half*t.bytes()), skipAt.Base)
			}
		}
		advance(bounds, lineBytes)
	})
	t.finish()
}
