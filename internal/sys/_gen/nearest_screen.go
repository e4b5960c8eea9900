package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const notGreater = U8(0x1a)

// scalar broadcasts a parameter without an SSE instruction, which would be slow amid AVX.
func (t target) scalar(name string) reg.VecVirtual {
	parameter, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := t.vec()
	VBROADCASTSS(parameter.Addr, v)
	return v
}

func (t target) lengths() {
	t.function("lengths", "func(lengths *[24]float32, block *float32, columns int, floor float32)",
		"adds up each row's squares, starting at the floor.")
	lengths, block := pointer("lengths"), pointer("block")
	var sums [rowGroups]reg.VecVirtual
	for g := range sums {
		sums[g] = t.scalar("floor")
	}
	repeat(integer("columns"), 1, func() {
		for g, sum := range sums {
			v := t.load(block.Offset(32 * g))
			VFMADD231PS(v, v, sum)
		}
		advance(block, columnBytes)
	})
	for g, sum := range sums {
		VMOVUPS(sum, lengths.Offset(32*g))
	}
	t.finish()
}

// tile is the sums of a block's rows with four centres, all in registers.
type tile [tileCentres][]reg.VecVirtual

func (s *tile) each(visit func(c, g int, sum reg.VecVirtual)) {
	for c := range s {
		for g, sum := range s[c] {
			visit(c, g, sum)
		}
	}
}

// multiply runs down the block and one tile of centres. It keeps `held` of a column's vectors in registers.
func (t target) multiply(
	block, tiles Mem, columns reg.Register, held int, add func(rows Op, centre, sum reg.VecVirtual),
) (sums tile) {
	for c := range sums {
		sums[c] = []reg.VecVirtual{t.zero(), t.zero(), t.zero()}
	}
	column := Mem{Base: copyOf(block.Base)}
	repeat(copyOf(columns), 1, func() {
		var rows [rowGroups]Op
		for g := range rows {
			if rows[g] = column.Offset(32 * g); g < held {
				rows[g] = t.load(rows[g])
			}
		}
		for c := range sums {
			centre := t.vec()
			VBROADCASTSS(tiles.Offset(4*c), centre)
			for g := range rows {
				add(rows[g], centre, sums[c][g])
			}
		}
		advance(column, columnBytes)
		advance(tiles, 4*tileCentres)
	})
	return sums
}

func (t target) score() {
	t.function("score",
		"func(scores *[24]float32, starts *float32, block *float32, columns int, tiles *float32, centres int)",
		"takes each row's product with each centre from the centre's start, or from the score so far if starts is nil.")
	scores, starts, block := pointer("scores"), pointer("starts"), pointer("block")
	columns, tiles := integer("columns"), pointer("tiles")
	repeat(integer("centres"), tileCentres, func() {
		sums := t.multiply(block, tiles, columns, rowGroups, func(rows Op, centre, sum reg.VecVirtual) {
			VFNMADD231PS(rows, centre, sum)
		})
		later, store := newLabel("later"), newLabel("store")
		TESTQ(starts.Base, starts.Base)
		JZ(LabelRef(later))
		for c := range sums {
			start := t.broadcast(starts.Offset(4 * c))
			for _, sum := range sums[c] {
				VADDPS(start, sum, sum)
			}
		}
		advance(starts, 4*tileCentres)
		JMP(LabelRef(store))
		Label(later)
		sums.each(func(c, g int, sum reg.VecVirtual) { VADDPS(scores.Offset(c*columnBytes+32*g), sum, sum) })
		Label(store)
		sums.each(func(c, g int, sum reg.VecVirtual) { VMOVUPS(sum, scores.Offset(c*columnBytes+32*g)) })
		advance(scores, tileCentres*columnBytes)
	})
	t.finish()
}

func (t target) quantise() {
	t.function("quantise", "func(units, lengths *[24]float32, block *float32, pairs int, steps float32)",
		"rounds each row to 16 bits, in a unit of its length over steps. Each pair of columns becomes one, in place.")
	units, lengths, block := pointer("units"), pointer("lengths"), pointer("block")
	out, steps := Mem{Base: copyOf(block.Base)}, t.scalar("steps")
	var scales [rowGroups]reg.VecVirtual
	for g := range scales {
		length := t.vec()
		VSQRTPS(lengths.Offset(32*g), length)
		scales[g] = t.apply(VDIVPS, steps, length)
		VMOVUPS(t.apply(VDIVPS, length, steps), units.Offset(32*g))
	}
	repeat(integer("pairs"), 1, func() {
		for g, scale := range scales {
			low := t.apply(VMULPS, scale, block.Offset(32*g))
			high := t.apply(VMULPS, scale, block.Offset(columnBytes+32*g))
			VCVTPS2DQ(low, low)
			VCVTPS2DQ(high, high)
			VPSLLD(U8(16), high, high)
			VPBLENDW(U8(0xaa), high, low, low)
			VMOVUPS(low, out.Offset(32*g))
		}
		advance(block, 2*columnBytes)
		advance(out, columnBytes)
	})
	t.finish()
}

// shortsLoop writes a scoreShorts routine. For each tile of centres, multiply returns the sums by centre, in vectors
// that cover a block's rows from the first on. The sums become scores here.
func (t target) shortsLoop(doc string, multiply func(block, tiles Mem, pairs reg.Register) tile) {
	t.function("scoreShorts", "func(scores *[24]float32, starts *float32, block *float32, pairs int, "+
		"tiles *int16, centres int, rowUnits *[24]float32, centreUnits *float32)", doc)
	scores, starts, block, pairs := pointer("scores"), pointer("starts"), pointer("block"), integer("pairs")
	tiles, rowUnits, centreUnits := pointer("tiles"), pointer("rowUnits"), pointer("centreUnits")
	repeat(integer("centres"), tileCentres, func() {
		for c, sums := range multiply(block, tiles, pairs) {
			start, unit := t.broadcast(starts.Offset(4*c)), t.broadcast(centreUnits.Offset(4*c))
			for g, whole := range sums {
				sum := part(whole, g)
				VCVTDQ2PS(sum, sum)
				VMULPS(rowUnits.Offset(g*t.bytes()), sum, sum)
				VFNMADD213PS(part(start, g), part(unit, g), sum)
				VMOVUPS(sum, scores.Offset(c*columnBytes+g*t.bytes()))
			}
		}
		advance(starts, 4*tileCentres)
		advance(centreUnits, 4*tileCentres)
		advance(scores, tileCentres*columnBytes)
	})
	t.finish()
}

// part is the register for a block's g-th vector of rows. After the first, each has only eight rows.
func part(v reg.VecVirtual, g int) reg.Register {
	if g > 0 {
		return v.AsY()
	}
	return v
}

func (t target) scoreShorts() {
	t.shortsLoop("is score for quantised rows and centres.", func(block, tiles Mem, pairs reg.Register) tile {
		return t.multiply(block, tiles, pairs, rowGroups-1, func(rows Op, centre, sum reg.VecVirtual) {
			VPADDD(t.apply(VPMADDWD, centre, rows), sum, sum)
		})
	})
}

// scoreShortsVNNI holds a block's rows in one whole vector and one half.
func (t target) scoreShortsVNNI() {
	t.shortsLoop("is scoreShortsAVX2, and needs VNNI and VL.", func(block, tiles Mem, pairs reg.Register) tile {
		var sums tile
		for c := range sums {
			sums[c] = []reg.VecVirtual{t.zero(), t.zero()}
		}
		column := Mem{Base: copyOf(block.Base)}
		repeat(copyOf(pairs), 1, func() {
			rows := [2]reg.VecVirtual{t.load(column), t.vec()}
			VMOVUPS(column.Offset(t.bytes()), rows[1].AsY())
			for c := range sums {
				centre := t.broadcast(tiles.Offset(4 * c))
				for g, sum := range sums[c] {
					VPDPWSSD(part(centre, g), part(rows[g], g), part(sum, g))
				}
			}
			advance(column, columnBytes)
			advance(tiles, 4*tileCentres)
		})
		return sums
	})
}

func (t target) judge() {
	t.function("judge",
		"func(labels *[24]int32, limits, lengths, scores *[24]float32, centres int, slack *float32, "+
			"guard, rate float32) (doubts uint32)",
		"labels each row with its lowest score. "+
			"Its limit is that score, the label's slack, and length times guard times rate. "+
			"Its bit in doubts is set unless all other scores are above the limit.")
	labels, limits, lengths := pointer("labels"), pointer("limits"), pointer("lengths")
	scores, slack := pointer("scores"), pointer("slack")
	var best, second, label [rowGroups]reg.VecVirtual
	infinity := math.Float32bits(float32(math.Inf(1)))
	for g := range rowGroups {
		best[g], second[g], label[g] = t.constant(infinity), t.constant(infinity), t.zero()
	}
	index, one := t.zero(), t.constant(1)
	repeat(integer("centres"), 1, func() {
		for g := range rowGroups {
			s, lower := t.load(scores.Offset(32*g)), t.vec()
			VMINPS(t.apply(VMAXPS, s, best[g]), second[g], second[g])
			VCMPPS(less, best[g], s, lower)
			VMINPS(s, best[g], best[g])
			VBLENDVPS(lower, index, label[g], label[g])
		}
		VPADDD(one, index, index)
		advance(scores, columnBytes)
	})
	doubts := GP32()
	XORL(doubts, doubts)
	for g := range rowGroups {
		limit, all, bits := t.zero(), t.constant(math.MaxUint32), GP32()
		VGATHERDPS(all, slack.Idx(label[g], 4), limit)
		VMOVUPS(label[g], labels.Offset(32*g))
		VFMADD231PS(t.scalar("rate"), t.apply(VMULPS, t.scalar("guard"), lengths.Offset(32*g)), limit)
		VADDPS(best[g], limit, limit)
		VMOVUPS(limit, limits.Offset(32*g))
		VCMPPS(notGreater, limit, second[g], limit)
		VMOVMSKPS(limit, bits)
		SHLL(U8(8*g), bits)
		ORL(bits, doubts)
	}
	Store(doubts, Return("doubts"))
	t.finish()
}
