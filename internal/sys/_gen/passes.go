package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// prefetchBytes is how far ahead the passes ask for memory, since the processor itself stops at each page's end.
const prefetchBytes = 1024

// passRoutines take the examples in n groups of eight, and a group has one byte of each set of bits.
func (t target) passRoutines() {
	toSign := signShifts{
		quads: table("quadShifts", U64(7), U64(6), U64(5), U64(4), U64(3), U64(2), U64(1), U64(0)),
		words: table("wordShifts", U32(7), U32(6), U32(5), U32(4), U32(3), U32(2), U32(1), U32(0)),
	}
	t.markBelow()
	t.neighbours()
	t.weigh(toSign)
	t.reweigh(toSign)
	t.normalize(toSign)
}

// signShifts move each bit of a broadcast byte into the sign of its example's lane.
type signShifts struct{ quads, words Mem }

func table(name string, items ...Constant) Mem {
	data := GLOBL(name, RODATA|NOPTR)
	for i, item := range items {
		DATA(i*item.Bytes(), item)
	}
	return data
}

// eachGroup gives body the number of the group, and that of its first example.
func eachGroup(body func(group, example reg.Register)) {
	n, group, example := integer("n"), counter(0), counter(0)
	repeat(n, 1, func() {
		body(group, example)
		INCQ(group)
		ADDQ(U8(8), example)
	})
}

func (t target) broadcastByte(from Mem) reg.VecVirtual {
	v := t.vec()
	VPBROADCASTB(from, v)
	return v
}

func (t target) broadcastDouble(from Op) reg.VecVirtual {
	v := t.vec()
	VBROADCASTSD(from, v)
	return v
}

// choose takes each double from set where the sign of the mask is set, and else from unset.
func (t target) choose(mask, set, unset Op) reg.VecVirtual {
	v := t.vec()
	VBLENDVPD(mask, set, unset, v)
	return v
}

// wordMask is all ones in the 32-bit lanes of the examples whose bit is set.
func (t target) wordMask(bits reg.VecVirtual, toSign signShifts) reg.VecVirtual {
	mask := t.apply(VPSLLVD, bits, toSign.words)
	VPSRAD(U8(31), mask, mask)
	return mask
}

func (t target) markBelow() {
	t.function("markBelow", "func(below *uint8, values *float32, n int, pivot float32)", "is the loop of MarkBelow.")
	below, values, pivot := pointer("below"), pointer("values"), t.broadcastParam("pivot")
	eachGroup(func(group, example reg.Register) {
		v, bits := t.load(values.Idx(example, 4)), GP32()
		VCMPPS(less, pivot, v, v)
		VMOVMSKPS(v, bits)
		MOVB(bits.As8(), below.Idx(group, 1))
	})
	t.finish()
}

func (t target) neighbours() {
	t.function("neighbours", "func(nearest *[2][8]float32, values *float32, n int, pivot float32)",
		"is the loop of Neighbours, for each lane.")
	nearest, values, pivot := pointer("nearest"), pointer("values"), t.broadcastParam("pivot")
	least := t.constant(math.Float32bits(float32(math.Inf(-1))))
	most := t.constant(math.Float32bits(float32(math.Inf(1))))
	lower, upper := t.load(least), t.load(most)
	eachGroup(func(_, example reg.Register) {
		v, below, above := t.load(values.Idx(example, 4)), t.vec(), t.vec()
		VCMPPS(less, pivot, v, below)
		VBLENDVPS(below, most, v, above)
		VBLENDVPS(below, v, least, below)
		VMAXPS(below, lower, lower)
		VMINPS(above, upper, upper)
	})
	VMOVUPS(lower, nearest)
	VMOVUPS(upper, nearest.Offset(vectorBytes))
	t.finish()
}

// weigh keeps the four masses in the lanes of one vector, and adds each weight to one lane and 0 to the others.
// The latency of that addition sets the pace, and the tally fits into its shadow.
func (t target) weigh(toSign signShifts) {
	const ones, zeros = U64(math.MaxUint64), U64(0)
	isAbove, isNegative := table("isAbove", zeros, zeros, ones, ones), table("isNegative", ones, zeros, ones, zeros)
	t.function("weigh",
		"func(masses *[2][2]float64, weights *float64, rounded *int32, positive, below *uint8, n int) "+
			"(signed, mass int32)",
		"is the loop of Weigh.")
	weights, rounded, positive, below := pointer("weights"), pointer("rounded"), pointer("positive"), pointer("below")
	masses, signed, mass, zero := t.zero(), t.zero(), t.zero(), t.zero()
	eachGroup(func(group, example reg.Register) {
		PREFETCHT0(weights.Idx(example, 8).Offset(prefetchBytes))
		PREFETCHT0(rounded.Idx(example, 4).Offset(prefetchBytes))
		sides, classes := t.broadcastByte(below.Idx(group, 1)), t.broadcastByte(positive.Idx(group, 1))
		onSide, inClass := t.apply(three(VPXOR), sides, isAbove), t.apply(three(VPXOR), classes, isNegative)
		// Doubling moves the next lower bit into the sign. A shift would compete with the sum for its port.
		members := [8]reg.VecVirtual{7: t.apply(three(VPAND), onSide, inClass)}
		for k := 6; k >= 0; k-- {
			members[k] = t.apply(VPADDQ, members[k+1], members[k+1])
		}
		for k, member := range members {
			VADDPD(t.choose(member, t.broadcastDouble(weights.Idx(example, 8).Offset(8*k)), zero), masses, masses)
		}
		w := t.apply(three(VPAND), t.wordMask(sides, toSign), rounded.Idx(example, 4))
		VPADDD(w, signed, signed)
		VPABSD(w, w)
		VPADDD(w, mass, mass)
	})
	VMOVUPD(masses, pointer("masses"))
	Store(t.total(signed), Return("signed"))
	Store(t.total(mass), Return("mass"))
	t.finish()
}

// reweigh adds the weights up one by one, and the scores fit into the shadow of that.
func (t target) reweigh(toSign signShifts) {
	t.function("reweigh",
		"func(weights, scores *float64, positive, below *uint8, n int, factors *[2][2]float64, votes *[2]float64) "+
			"(sum float64, wrong int)",
		"is the loop of Reweigh.")
	weights, scores, positive, below := pointer("weights"), pointer("scores"), pointer("positive"), pointer("below")
	factorsAt, votesAt := pointer("factors"), pointer("votes")
	var factors [4]reg.VecVirtual
	for i := range factors {
		factors[i] = t.broadcastDouble(factorsAt.Offset(8 * i))
	}
	voteBelow, voteAbove := t.broadcastDouble(votesAt), t.broadcastDouble(votesAt.Offset(8))
	sum, wrong, zero := t.zero().AsX(), counter(0), t.zero()
	eachGroup(func(group, example reg.Register) {
		sides, classes := t.broadcastByte(below.Idx(group, 1)), t.broadcastByte(positive.Idx(group, 1))
		for _, at := range []int{0, vectorBytes} {
			side := t.apply(VPSLLVQ, sides, toSign.quads.Offset(at))
			class := t.apply(VPSLLVQ, classes, toSign.quads.Offset(at))
			factor := t.choose(side, t.choose(class, factors[1], factors[0]), t.choose(class, factors[3], factors[2]))
			w := weights.Idx(example, 8).Offset(at)
			VMOVUPD(t.apply(VMULPD, factor, w), w)
			for k := range 4 {
				VADDSD(w.Offset(8*k), sum, sum)
			}
			unscored := newLabel("unscored")
			TESTQ(scores.Base, scores.Base)
			JZ(LabelRef(unscored))
			s, mistakes := scores.Idx(example, 8).Offset(at), GP64()
			PREFETCHT0(s.Offset(prefetchBytes))
			score := t.apply(VADDPD, t.choose(side, voteBelow, voteAbove), s)
			VMOVUPD(score, s)
			VCMPPD(less, score, zero, score)
			VXORPD(class, score, score)
			VMOVMSKPD(score, mistakes.As32())
			POPCNTL(mistakes.As32(), mistakes.As32())
			ADDQ(mistakes, wrong)
			Label(unscored)
		}
	})
	Store(sum, Return("sum"))
	Store(wrong, Return("wrong"))
	t.finish()
}

func (t target) normalize(toSign signShifts) {
	t.function("normalize",
		"func(weights *float64, rounded *int32, positive *uint8, n int, sum, floor, unit, half float64) "+
			"(signed, mass int32)",
		"is the loop of Normalize.")
	weights, rounded, positive := pointer("weights"), pointer("rounded"), pointer("positive")
	param := func(name string) reg.VecVirtual { return t.broadcastDouble(paramAddress(name)) }
	sum, floor, unit, half := param("sum"), param("floor"), param("unit"), param("half")
	positives, mass := t.zero(), t.zero()
	eachGroup(func(group, example reg.Register) {
		halves := [2]reg.VecVirtual{t.vec(), t.vec()}
		for i, whole := range halves {
			at := weights.Idx(example, 8).Offset(i * vectorBytes)
			w := t.apply(VMAXPD, t.apply(VDIVPD, t.load(at), sum), floor)
			VMOVUPD(w, at)
			VCVTTPD2DQY(t.apply(VADDPD, t.apply(VMULPD, w, unit), half), whole.AsX())
		}
		w := halves[0]
		VINSERTI128(U8(1), halves[1].AsX(), w, w)
		VPADDD(w, mass, mass)
		ifPositive := t.apply(three(VPAND), w, t.wordMask(t.broadcastByte(positive.Idx(group, 1)), toSign))
		VPADDD(ifPositive, positives, positives)
		VMOVDQU(t.apply(VPSUBD, ifPositive, t.apply(VPSUBD, w, ifPositive)), rounded.Idx(example, 4))
	})
	Store(t.total(t.apply(VPSUBD, positives, t.apply(VPSUBD, mass, positives))), Return("signed"))
	Store(t.total(mass), Return("mass"))
	t.finish()
}
