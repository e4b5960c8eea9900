package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (t target) encode() {
	t.function("encode", "func(planes *[4]uint32, values *float32, blocks int, tree *[4][16]float32)",
		"finds the bins of 32 values a block by binary search, and stores their bits.")
	planes, values, blocks, treeAt := pointer("planes"), pointer("values"), integer("blocks"), pointer("tree")
	tree := []reg.VecVirtual{t.broadcast(treeAt)}
	for depth := 1; depth < 4; depth++ {
		tree = append(tree, t.load(treeAt.Offset(depth*lineBytes)))
	}
	one := t.constant(1)
	repeat(blocks, 1, func() {
		for part := range 32 / t.lanes {
			v, path := t.load(values.Offset(part*t.bytes())), t.zero()
			for depth, edge := range tree {
				if depth > 0 {
					edge = t.apply(VPERMPS, path, edge)
					VPADDD(path, path, path)
				}
				out := planes.Offset(4*(3-depth) + part*t.lanes/8)
				if t.avx512() {
					above := K()
					VCMPPS(greaterOrEqual, edge, v, above)
					KMOVW(above, out)
					VPADDD(one, path, above, path)
				} else {
					above, bits := t.vec(), GP32()
					VCMPPS(greaterOrEqual, edge, v, above)
					VMOVMSKPS(above, bits)
					MOVB(bits.As8(), out)
					VPSUBD(above, path, path)
				}
			}
		}
		advance(values, 128)
		advance(planes, 16)
	})
	t.finish()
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
