package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (t target) combine(terms int, narrow bool) {
	name, size, multiply, add := "combineWide", 4, VPMULLD, VPADDD
	if narrow {
		name, size, multiply, add = "combineNarrow", 2, VPMULLW, VPADDW
	}
	t.function(fmt.Sprint(name, terms),
		"func(dst, scale *float32, n int, table *byte, offsets *[9]int, factors *[9]int32, least int32)",
		"sets dst[i] = float32(sum of factors[k] * row k's item i) * scale[i].")
	table, offsets, factorsAt := pointer("table"), pointer("offsets"), pointer("factors")
	var rows []Mem
	var factors []reg.VecVirtual
	for k := range terms {
		row, factor := GP64(), t.vec()
		MOVQ(offsets.Offset(8*k), row)
		ADDQ(table.Base, row)
		if narrow {
			VPBROADCASTW(factorsAt.Offset(4*k), factor)
		} else {
			VPBROADCASTD(factorsAt.Offset(4*k), factor)
		}
		rows, factors = append(rows, Mem{Base: row}), append(factors, factor)
	}
	least, leastWords, x := t.vec(), t.vec(), XMM()
	if narrow {
		VMOVD(Load(Param("least"), GP32()), x)
		VPBROADCASTD(x, least)
		VPBROADCASTW(x, leastWords)
	}
	dst, scale, n, i := pointer("dst"), pointer("scale"), integer("n"), counter(0)
	store := func(sum reg.VecVirtual, at int) {
		VMOVUPS(t.apply(VMULPS, t.float(sum), scale.Idx(i, 4).Offset(at)), dst.Idx(i, 4).Offset(at))
	}
	step := t.bytes() / size
	repeat(n, step, func() {
		sum := t.apply(multiply, factors[0], rows[0].Idx(i, uint8(size)))
		for k := 1; k < terms; k++ {
			add(t.apply(multiply, factors[k], rows[k].Idx(i, uint8(size))), sum, sum)
		}
		if narrow {
			VPSUBW(leastWords, sum, sum)
			for half, words := range t.split(sum) {
				wide := t.vec()
				VPMOVZXWD(words, wide)
				VPADDD(least, wide, wide)
				store(wide, half*t.bytes())
			}
		} else {
			store(sum, 0)
		}
		ADDQ(U32(step), i)
	})
	t.finish()
}

// split returns the lower and upper half of a vector.
func (t target) split(v reg.VecVirtual) [2]Op {
	if t.avx512() {
		upper := YMM()
		VEXTRACTI64X4(U8(1), v, upper)
		return [2]Op{v.AsY(), upper}
	}
	upper := XMM()
	VEXTRACTI128(U8(1), v, upper)
	return [2]Op{v.AsX(), upper}
}

// total adds up the lanes of v.
func (t target) total(v reg.VecVirtual) reg.Register {
	if t.avx512() {
		halves := t.split(v)
		v = YMM()
		VPADDD(halves[0], halves[1], v)
	}
	halves := target{lanes: 8}.split(v)
	x, other, sum := XMM(), XMM(), GP32()
	VPADDD(halves[0], halves[1], x)
	for _, shuffle := range []U8{0x4e, 0xb1} {
		VPSHUFD(shuffle, x, other)
		VPADDD(other, x, x)
	}
	VMOVD(x, sum)
	return sum
}

func (t target) tally() {
	t.function("tally", "func(values *float32, weights *int32, n int, pivot float32) (signed, mass int32)",
		"sums the weights, and their magnitudes, where values[i] < pivot.")
	values, weights, n, pivot := pointer("values"), pointer("weights"), integer("n"), t.broadcastParam("pivot")
	signed, mass := t.zero(), t.zero()
	repeat(n, 16, func() {
		for half := range t.halves() {
			at, w := half*t.bytes(), t.vec()
			if t.avx512() {
				below := K()
				VCMPPS(U8(0x1e), values.Offset(at), pivot, below)
				VMOVDQU32_Z(weights.Offset(at), below, w)
			} else {
				VCMPPS(U8(0x1e), values.Offset(at), pivot, w)
				VPAND(weights.Offset(at), w, w)
			}
			VPADDD(w, signed, signed)
			VPABSD(w, w)
			VPADDD(w, mass, mass)
		}
		advance(values, lineBytes)
		advance(weights, lineBytes)
	})
	Store(t.total(signed), Return("signed"))
	Store(t.total(mass), Return("mass"))
	t.finish()
}

func (t target) filter() {
	t.function("filter",
		"func(keptValues, values *float32, keptWeights, weights *int32, n int, "+
			"low, high float32, packing *[256][8]uint8) int",
		"copies the pairs with low <= values[i] < high and returns their number.")
	keptValues, values := pointer("keptValues"), pointer("values")
	keptWeights, weights := pointer("keptWeights"), pointer("weights")
	n, low, high := integer("n"), t.broadcastParam("low"), t.broadcastParam("high")
	packing, kept := pointer("packing"), counter(0)
	repeat(n, t.lanes, func() {
		v, w, bits := t.load(values), t.load(weights), GP64()
		if t.avx512() {
			inside := K()
			VCMPPS(greaterOrEqual, low, v, inside)
			VCMPPS(less, high, v, inside, inside)
			VCOMPRESSPS(v, inside, v)
			VPCOMPRESSD(w, inside, w)
			KMOVW(inside, bits.As32())
		} else {
			a, b := t.vec(), t.vec()
			VCMPPS(greaterOrEqual, low, v, a)
			VCMPPS(less, high, v, b)
			VPAND(a, b, a)
			VMOVMSKPS(a, bits.As32())
			VPMOVZXBD(packing.Idx(bits, 8), a)
			VPERMPS(v, a, v)
			VPERMD(w, a, w)
		}
		VMOVUPS(v, keptValues.Idx(kept, 4))
		VMOVUPS(w, keptWeights.Idx(kept, 4))
		POPCNTL(bits.As32(), bits.As32())
		ADDQ(bits, kept)
		advance(values, t.bytes())
		advance(weights, t.bytes())
	})
	Store(kept, ReturnIndex(0))
	t.finish()
}

// extract is for AVX2 only, whose filter is slow: it stores whole vectors, of which few lanes are kept.
func (t target) extract() {
	t.function("extract",
		"func(keptValues, values *float32, keptWeights, weights *int32, n int, "+
			"low, high float32, marks *uint64) (kept int, signed, mass int32)",
		"is tally at low and filter in one. It marks the pairs to keep, and then copies them one by one.")
	values, weights, marks := pointer("values"), pointer("weights"), pointer("marks")
	low, high, signed, mass := t.broadcastParam("low"), t.broadcastParam("high"), t.zero(), t.zero()
	repeat(integer("n"), 16, func() {
		for half := range t.halves() {
			v, below, bits := t.load(values.Offset(half*t.bytes())), t.vec(), GP32()
			VCMPPS(less, low, v, below)
			VCMPPS(less, high, v, v)
			VMOVMSKPS(t.apply(three(VPANDN), below, v), bits)
			MOVB(bits.As8(), marks.Offset(half))
			VPAND(weights.Offset(half*t.bytes()), below, below)
			VPADDD(below, signed, signed)
			VPABSD(below, below)
			VPADDD(below, mass, mass)
		}
		advance(values, lineBytes)
		advance(weights, lineBytes)
		advance(marks, 2)
	})
	Store(t.total(signed), Return("signed"))
	Store(t.total(mass), Return("mass"))

	values, weights, marks = pointer("values"), pointer("weights"), pointer("marks")
	keptValues, keptWeights, kept := pointer("keptValues"), pointer("keptWeights"), counter(0)
	repeat(integer("n"), 64, func() {
		bits, at, rest, item := GP64(), GP64(), GP64(), GP32()
		MOVQ(marks, bits)
		TESTQ(bits, bits)
		JZ(LabelRef("done"))
		Label("next")
		TZCNTQ(bits, at) // Without BMI1 this runs as BSF, which gives the same.
		MOVL(values.Idx(at, 4), item)
		MOVL(item, keptValues.Idx(kept, 4))
		MOVL(weights.Idx(at, 4), item)
		MOVL(item, keptWeights.Idx(kept, 4))
		INCQ(kept)
		LEAQ(Mem{Base: bits, Disp: -1}, rest)
		ANDQ(rest, bits)
		JNZ(LabelRef("next"))
		Label("done")
		advance(values, 4*64)
		advance(weights, 4*64)
		advance(marks, 8)
	})
	Store(kept, Return("kept"))
	t.finish()
}

func (t target) exchange() {
	t.function("exchange", "func(rows *[16]float32, pairs *[2]uint16, n int)",
		"orders each lane of the rows at 8*pairs[i][0] and 8*pairs[i][1] bytes, for i < n.")
	rows, pairs, n := pointer("rows"), pointer("pairs"), integer("n")
	repeat(n, 1, func() {
		i, j := GP64(), GP64()
		MOVWQZX(pairs, i)
		MOVWQZX(pairs.Offset(2), j)
		for half := range t.halves() {
			first, second := rows.Idx(i, 8).Offset(half*t.bytes()), rows.Idx(j, 8).Offset(half*t.bytes())
			a, b := t.load(first), t.load(second)
			VMOVUPS(t.apply(VMINPS, a, b), first)
			VMOVUPS(t.apply(VMAXPS, a, b), second)
		}
		advance(pairs, 4)
	})
	t.finish()
}
