package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match simd.Histogram.
const (
	innerBins = 62
	indexBits = 7
)

func (t target) screen() {
	t.function("screen",
		"func(histogram *[128]uint32, values *float32, weights *[3][16]uint32, n int, origin, scale float32, "+
			"kept *uint32, packing *[256][8]uint8) (pos, neg int32)",
		"sums the weights from the origin on. It packs those in the inner bins, and then adds them one by one.")
	values, weights, kept, packing := pointer("values"), pointer("weights"), pointer("kept"), pointer("packing")
	origin, scale, bins := t.broadcastParam("origin"), t.broadcastParam("scale"), t.constant(innerBins-1)
	pos, neg, count := t.zero(), t.zero(), counter(0)
	// The addresses of the stores depend on the values, so the loads of several vectors come before them.
	together := t.lanes / 2
	repeat(integer("n"), together*t.lanes, func() {
		var packed []reg.VecVirtual
		var masks []reg.GPVirtual
		for i := range together {
			at, bits := weights.Offset(i/t.halves()*3*lineBytes+i%t.halves()*t.bytes()), GP64()
			v := t.load(values.Offset(i * t.bytes()))
			bin := t.apply(VMULPS, t.apply(VSUBPS, v, origin), scale)
			VCVTTPS2DQ(bin, bin)
			if t.avx512() {
				const atMost = U8(2)
				reached, inside := K(), K()
				VCMPPS(greaterOrEqual, origin, v, reached)
				VPCMPUD(atMost, bins, bin, reached, inside)
				VPADDD(at, pos, reached, pos)
				VPADDD(at.Offset(lineBytes), neg, reached, neg)
				VPORD(at.Offset(2*lineBytes), bin, bin)
				VPCOMPRESSD(bin, inside, bin)
				KMOVW(inside, bits.As32())
			} else {
				VCMPPS(greaterOrEqual, origin, v, v)
				inside := t.apply(VPCMPEQD, t.apply(VPMINUD, bin, bins), bin)
				VMOVMSKPS(t.apply(three(VPAND), inside, v), bits.As32())
				VPADDD(t.apply(three(VPAND), v, at), pos, pos)
				VPADDD(t.apply(three(VPAND), v, at.Offset(lineBytes)), neg, neg)
				VPOR(at.Offset(2*lineBytes), bin, bin)
				VPMOVZXBD(packing.Idx(bits, 8), v)
				VPERMD(bin, v, bin)
			}
			packed, masks = append(packed, bin), append(masks, bits)
		}
		for i, bits := range masks {
			VMOVUPS(packed[i], kept.Idx(count, 4))
			POPCNTL(bits.As32(), bits.As32())
			ADDQ(bits, count)
		}
		advance(values, together*t.bytes())
		advance(weights, 3*together*t.bytes())
	})
	Store(t.total(pos), Return("pos"))
	Store(t.total(neg), Return("neg"))

	// Zeros fill the last batch, and add nothing.
	const batch = 8
	histogram := pointer("histogram")
	VMOVUPS(t.zero(), kept.Idx(count, 4))
	repeat(count, batch, func() {
		var items []reg.GPVirtual
		for i := range batch {
			items = append(items, GP32())
			MOVL(kept.Offset(4*i), items[i])
		}
		for _, item := range items {
			index := GP64()
			MOVL(item, index.As32())
			ANDL(U8(1<<indexBits-1), index.As32())
			SHRL(U8(indexBits), item)
			ADDL(item, histogram.Idx(index, 4))
		}
		advance(kept, 4*batch)
	})
	t.finish()
}
