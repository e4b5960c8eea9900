package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// trackUnits matches simd.TrackUnits.
const trackUnits = 32

func (t target) capped() {
	t.function("capped", "func(weights *int32, n int, most int32) (signed, mass int32)",
		"sums the weights, and their magnitudes up to most each.")
	weights, n, x := pointer("weights"), integer("n"), XMM()
	VMOVD(Load(Param("most"), GP32()), x)
	most, signed, mass := t.broadcast(x), t.zero(), t.zero()
	repeat(n, 16, func() {
		for half := range t.halves() {
			w := t.load(weights.Offset(half * t.bytes()))
			VPADDD(w, signed, signed)
			VPABSD(w, w)
			VPADDD(t.apply(VPMINSD, w, most), mass, mass)
		}
		advance(weights, lineBytes)
	})
	Store(t.total(signed), Return("signed"))
	Store(t.total(mass), Return("mass"))
	t.finish()
}

func (t target) pack() {
	t.function("pack", "func(packed *uint64, weights *int32, n int)",
		"interleaves the positive and the negative parts of the weights.")
	packed, weights, zero := pointer("packed"), pointer("weights"), t.zero()
	repeat(integer("n"), t.lanes, func() {
		w := t.vec()
		VPERMQ(U8(0xd8), weights, w) // The unpacking works within halves.
		pos := t.apply(VPMAXSD, w, zero)
		neg := t.apply(VPSUBD, pos, w)
		VMOVUPS(t.apply(VPUNPCKLDQ, pos, neg), packed)
		VMOVUPS(t.apply(VPUNPCKHDQ, pos, neg), packed.Offset(t.bytes()))
		advance(weights, t.bytes())
		advance(packed, 2*t.bytes())
	})
	t.finish()
}

// track mirrors trackGo in package simd, for AVX2 only.
func (t target) track() {
	t.function("track",
		"func(approx *float32, weights *int32, classes *int8, n int, rows *[8]uint32, factors *[5][16]float32, "+
			"keptRows *uint32, keptUnits *int32, errors *[4][8]float32, packing *[256][8]uint8) (kept, strays int)",
		"scales approximate weights, corrects those that are a unit off, and lists the corrections.")
	approx, weights, classes, n := pointer("approx"), pointer("weights"), pointer("classes"), integer("n")
	factors, keptRows, keptUnits := pointer("factors"), pointer("keptRows"), pointer("keptUnits")
	factor := func(i int) Mem { return factors.Offset(i * lineBytes) }
	keepPos, keepNeg, unit, perUnit, one := factor(0), factor(1), factor(2), factor(3), factor(4)
	rows, rowStep, magnitude := t.load(pointer("rows")), t.constant(8*trackUnits), t.constant(1<<31-1)
	packing, kept, zero, signs := pointer("packing"), counter(0), t.zero(), t.zero()
	errors := []reg.VecVirtual{t.zero(), t.zero(), t.zero(), t.zero()}
	repeat(n, t.lanes, func() {
		negative, keep, units, bits := t.vec(), t.load(keepPos), t.vec(), GP64()
		VPMOVSXBD(classes, negative)
		whole := t.apply(VPSUBD, t.apply(three(VPXOR), negative, weights), negative)
		t.or(whole, signs, signs)
		VBLENDVPS(negative, keepNeg, keep, keep)
		weight := t.float(whole)
		scaled := t.apply(VSUBPS, t.apply(VADDPS, t.apply(VMULPS, keep, approx), one), one)
		off := t.apply(VMULPS, t.apply(VSUBPS, weight, scaled), perUnit)
		far := t.apply(three(VPAND), off, magnitude)
		VCMPPS(greaterOrEqual, one, far, far)
		VCVTPS2DQ(t.apply(three(VPAND), off, far), units)
		corrected := t.apply(VADDPS, scaled, t.apply(VMULPS, t.float(units), unit))
		VMOVUPS(corrected, approx)

		order := t.vec()
		VMOVMSKPS(far, bits.As32())
		VPMOVZXBD(packing.Idx(bits, 8), order)
		VMOVUPS(t.apply(VPERMD, order, units), keptUnits.Idx(kept, 4))
		VMOVUPS(t.apply(VPERMD, order, t.apply(VPSUBD, rows, negative)), keptRows.Idx(kept, 4))
		POPCNTL(bits.As32(), bits.As32())
		ADDQ(bits, kept)

		excess := t.apply(VSUBPS, corrected, weight)
		over := t.apply(VMAXPS, excess, zero)
		for i, amount := range []reg.VecVirtual{over, t.apply(VSUBPS, over, excess)} {
			VADDPS(t.apply(three(VPANDN), negative, amount), errors[2*i], errors[2*i])
			VADDPS(t.apply(three(VPAND), negative, amount), errors[2*i+1], errors[2*i+1])
		}
		VPADDD(rowStep, rows, rows)
		advance(approx, t.bytes())
		advance(weights, t.bytes())
		advance(classes, t.lanes)
	})
	out, strays := pointer("errors"), GP64()
	for i, sum := range errors {
		VMOVUPS(sum, out.Offset(i*t.bytes()))
	}
	VMOVMSKPS(signs, strays.As32())
	Store(kept, Return("kept"))
	Store(strays, Return("strays"))
	t.finish()
}
