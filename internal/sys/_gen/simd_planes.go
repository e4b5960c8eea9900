package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (t target) encode(planes int) {
	t.function(fmt.Sprint("encode", planes),
		"func(words *uint32, stride int, values *float32, blocks int, tree *float32)",
		"finds the bins of 32 values a block by binary search, and stores their bits in words stride bytes apart.")
	words, stride, values, tree := pointer("words"), integer("stride"), pointer("values"), pointer("tree")
	one, root := t.constant(1), t.broadcast(tree.Offset(4))
	repeat(integer("blocks"), 1, func() {
		var outputs []Mem
		for range planes {
			outputs = append(outputs, Mem{Base: copyOf(words.Base)})
			ADDQ(stride, words.Base)
		}
		for part := range 32 / t.lanes {
			v, node, edge := t.load(values.Offset(part*t.bytes())), one, root
			for depth := range planes {
				if depth > 0 {
					edge = t.lookUp(tree, node, depth)
				}
				out, last := outputs[planes-1-depth].Offset(part*t.lanes/8), depth == planes-1
				if !last {
					node = t.apply(VPADDD, node, node)
				}
				if t.avx512() {
					above := K()
					VCMPPS(greaterOrEqual, edge, v, above)
					if KMOVW(above, out); !last {
						VPADDD(one, node, above, node)
					}
					continue
				}
				above, bits := t.vec(), GP32()
				VCMPPS(greaterOrEqual, edge, v, above)
				VMOVMSKPS(above, bits)
				if MOVB(bits.As8(), out); !last {
					VPSUBD(above, node, node)
				}
			}
		}
		advance(values, 128)
	})
	t.finish()
}

// lookUp returns tree[node], for nodes from 2^depth up to twice that.
func (t target) lookUp(tree Mem, node reg.VecVirtual, depth int) reg.VecVirtual {
	var among func(first, count int) reg.VecVirtual
	among = func(first, count int) reg.VecVirtual {
		switch at := tree.Offset(4 * (first &^ (t.lanes - 1))); {
		case count <= t.lanes:
			return t.apply(VPERMPS, node, at)
		case t.avx512():
			both := t.load(at)
			VPERMT2PS(at.Offset(lineBytes), node, both)
			return both
		}
		lower, upper, inUpper := among(first, count/2), among(first+count/2, count/2), t.vec()
		VPSLLD(U8(32-bits.TrailingZeros(uint(count))), node, inUpper)
		VBLENDVPS(inUpper, upper, lower, lower)
		return lower
	}
	return among(1<<depth, 1<<depth)
}

func (t target) transpose() {
	t.function("transpose", "func(rows *[16]uint32, stride int)",
		"transposes, in each lane, the 32 by 32 bits of 32 rows that lie stride bytes apart.")
	first, stride := pointer("rows"), integer("stride")
	masks := map[int]uint32{1: 0x55555555, 2: 0x33333333, 4: 0x0f0f0f0f, 8: 0x00ff00ff, 16: 0x0000ffff}
	// Each pass holds a few rows in registers and does all the swaps among them.
	pass := func(shifts []int, rowStep, groupStep int) {
		var mask []reg.VecVirtual
		for _, shift := range shifts {
			mask = append(mask, t.constant(masks[shift]))
		}
		held := 1 << len(shifts)
		rowBytes, groupBytes, group := GP64(), GP64(), Mem{Base: GP64()}
		IMUL3Q(U8(rowStep), stride, rowBytes)
		IMUL3Q(U8(groupStep), stride, groupBytes)
		MOVQ(first.Base, group.Base)
		walk := func(visit func(i int, at Mem)) {
			at := Mem{Base: copyOf(group.Base)}
			for i := range held {
				visit(i, at)
				ADDQ(rowBytes, at.Base)
			}
		}
		repeat(counter(32/held), 1, func() {
			rows := make([]reg.VecVirtual, held)
			walk(func(i int, at Mem) { rows[i] = t.load(at) })
			for s, shift := range shifts {
				for i := range held {
					if i>>s&1 == 0 {
						a, b, swap := rows[i], rows[i|1<<s], t.vec()
						VPSRLD(U8(shift), a, swap)
						t.xor(b, swap, swap)
						t.and(mask[s], swap, swap)
						t.xor(swap, b, b)
						VPSLLD(U8(shift), swap, swap)
						t.xor(swap, a, a)
					}
				}
			}
			walk(func(i int, at Mem) { VMOVUPS(rows[i], at) })
			ADDQ(groupBytes, group.Base)
		})
	}
	repeat(counter(t.halves()), 1, func() {
		pass([]int{1, 2, 4}, 1, 8)
		pass([]int{8, 16}, 8, 1)
		advance(first, t.bytes())
	})
	t.finish()
}
