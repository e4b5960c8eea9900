package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachEight runs body over n items, with the address of the present ones in a list of sums.
func (t target) eachEight(body func(x reg.Register, at func(Mem) Mem)) {
	x := counter(0)
	repeat(integer("n"), t.lanes, func() {
		body(x, func(sums Mem) Mem { return sums.Idx(x, 4) })
		ADDQ(U8(t.lanes), x)
	})
	t.finish()
}

func (t target) widened(pixels Mem) reg.VecVirtual {
	v := t.vec()
	VPMOVZXBD(pixels, v)
	return v
}

func (t target) addRow(name string, squared bool) {
	t.function(name, "func(row, above *int32, pixels *uint8, n int)", "is a loop of Tables.addRow.")
	row, above, pixels := pointer("row"), pointer("above"), pointer("pixels")
	before, lastLane := t.zero(), t.constant(7)
	t.eachEight(func(x reg.Register, at func(Mem) Mem) {
		sums := t.widened(pixels.Idx(x, 1))
		if squared {
			VPMADDWD(sums, sums, sums)
		}
		sums = t.add(sums, t.apply(three(VPSLLDQ), sums, U8(4)))
		sums = t.add(sums, t.apply(three(VPSLLDQ), sums, U8(8)))
		carry := t.apply(VPSHUFD, sums, U8(0xff))
		VPERM2I128(U8(0x08), carry, carry, carry) // the lower half's total goes to the upper half
		sums = t.add(sums, carry)
		VMOVDQU(t.add(t.add(sums, before), at(above)), at(row))
		VPADDD(t.apply(VPERMD, lastLane, sums), before, before)
	})
}

func (t target) addTiltedRow() {
	t.function("addTiltedRow", "func(row, above, left, right *int32, pixels *uint8, n int)",
		"is the loop of Tables.addTiltedRow.")
	row, above := pointer("row"), pointer("above")
	left, right, pixels := pointer("left"), pointer("right"), pointer("pixels")
	t.eachEight(func(x reg.Register, at func(Mem) Mem) {
		pixel := t.widened(pixels.Idx(x, 1))
		fromLeft, fromRight := t.add(pixel, at(left)), t.load(at(right))
		VMOVDQU(t.add(t.add(fromLeft, fromRight), at(above)), at(row))
		VMOVDQU(fromLeft, at(left))
		VMOVDQU(t.add(fromRight, pixel), at(right))
	})
}

func (t target) unzip() {
	t.function("unzip", "func(even, odd, row *int32, n int)", "is the loop of Tables.unzip.")
	even, odd, row := pointer("even"), pointer("odd"), pointer("row")
	t.eachEight(func(x reg.Register, at func(Mem) Mem) {
		first, second := t.load(row.Idx(x, 8)), t.load(row.Idx(x, 8).Offset(t.bytes()))
		part := func(picks U8, to Mem) {
			v := t.vec()
			VSHUFPS(picks, second, first, v)
			VMOVDQU(t.apply(VPERMQ, v, U8(0b11_01_10_00)), at(to))
		}
		part(0b10_00_10_00, even)
		part(0b11_01_11_01, odd)
	})
}

// The layout of lanes.tapGroup.
const (
	groupWeights = 32
	groupStarts  = 64
	groupBytes   = 72
)

func (t target) blendRow() {
	t.function("blendRow", "func(row, upper, lower *uint8, groups *byte, n int, weight uint32)",
		"is the loop of Blender.Row, for n groups.")
	row, upper, lower, group := pointer("row"), pointer("upper"), pointer("lower"), pointer("groups")
	weight, lowerWeight := XMM(), t.vec()
	VMOVD(Load(Param("weight"), GP32()), weight)
	VPBROADCASTW(weight, lowerWeight)
	upperWeight := t.apply(VPSUBW, t.constant(256<<16|256), lowerWeight)
	// Multiplying pairs is signed, so 2^15 is taken from each column, and 256 times that put back.
	bias, rounding := t.constant(1<<31|1<<15), t.constant(1<<23+1<<15)
	repeat(integer("n"), 1, func() {
		first, second, picks := GP64(), GP64(), t.load(group)
		MOVLQSX(group.Offset(groupStarts), first)
		MOVLQSX(group.Offset(groupStarts+4), second)
		weighted := func(pixels Mem, weight Op) reg.VecVirtual {
			v := t.vec()
			VMOVDQU(pixels.Idx(first, 1), v.AsX())
			VINSERTI128(U8(1), pixels.Idx(second, 1), v, v)
			return t.apply(VPMULLW, t.apply(VPSHUFB, v, picks), weight)
		}
		columns := t.apply(VPADDW, t.apply(VPADDW, weighted(upper, upperWeight), bias), weighted(lower, lowerWeight))
		blended := t.apply(VPSRLD, t.add(t.apply(VPMADDWD, columns, group.Offset(groupWeights)), rounding), U8(16))
		packed := XMM()
		VEXTRACTI128(U8(1), blended, packed)
		VPACKUSDW(packed, blended.AsX(), packed)
		VPACKUSWB(packed, packed, packed)
		VMOVQ(packed, row)
		advance(row, t.lanes)
		advance(group, groupBytes)
	})
	t.finish()
}
