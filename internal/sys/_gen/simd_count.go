package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match simd.Counters.
const (
	counterBytes = 39 * lineBytes
	batchRows    = 64
	rowUnits     = 32
)

// fullAdd adds the bits of a and b to sum and returns the carry. It uses up a and b.
func (t target) fullAdd(sum, a, b reg.VecVirtual) reg.VecVirtual {
	if t.avx512() {
		VPTERNLOGD(U8(0x96), a, b, sum)
		VPTERNLOGD(U8(0xd4), sum, b, a) // a where a equals b, else the opposite of the new sum
		return a
	}
	differ := t.apply(three(VPXOR), a, b)
	VPAND(a, b, a)
	VPAND(sum, differ, b)
	VPXOR(differ, sum, sum)
	VPOR(a, b, a)
	return a
}

// pass is a group of products that are counted together, because they share their loads.
// A product is the AND of the bit planes named by its bits.
type pass struct {
	products []int
	inputs   func(row Mem) []reg.VecVirtual
	strip    bool // whether the rows are those of a strip, which have 16 bytes and not 256
}

func (t target) product(row Mem, planes int) reg.VecVirtual {
	var v reg.VecVirtual
	for plane := range 4 {
		switch at := row.Offset(plane * lineBytes); {
		case planes>>plane&1 == 0:
		case v == nil:
			v = t.load(at)
		default:
			t.and(at, v, v)
		}
	}
	return v
}

func (t target) passes() []pass {
	var passes []pass
	if !t.avx512() {
		for planes := 1; planes < 16; planes++ {
			passes = append(passes, pass{products: []int{planes}, inputs: func(row Mem) []reg.VecVirtual {
				return []reg.VecVirtual{t.product(row, planes)}
			}})
		}
		return passes
	}
	for _, p := range []struct{ plane, common int }{{0, 0}, {0, 4}, {0, 8}, {0, 12}, {2, 0}} {
		x, y := 1<<p.plane, 2<<p.plane
		products := []int{p.common | x, p.common | y, p.common | x | y}
		passes = append(passes, pass{products: products, inputs: func(row Mem) []reg.VecVirtual {
			var a, b reg.VecVirtual
			if p.common == 0 {
				a, b = t.product(row, x), t.product(row, y)
			} else {
				common := t.product(row, p.common)
				a, b = t.apply(VPANDD, common, row), t.apply(VPANDD, common, row.Offset(lineBytes))
			}
			return []reg.VecVirtual{a, b, t.apply(VPANDD, a, b)}
		}})
	}
	return passes
}

func (t target) count() {
	t.function("count", "func(counters, carries *[16]uint32, upper int, codes *[16]uint32, rows *uint32, blocks int)",
		"adds up to four blocks of 16 rows to the bit-sliced counters of all 15 products.")
	counters, carries, codes := pointer("counters"), pointer("carries"), pointer("codes")
	zero := t.zero()
	for i := range 12 {
		VMOVUPS(zero, carries.Offset(i*lineBytes))
	}
	ahead := Mem{Base: GP64()}
	MOVQ(codes.Base, ahead.Base)
	passes := t.passes()
	repeat(counter(t.halves()), 1, func() {
		for i, p := range passes {
			t.countPass(p, counters, carries, codes, func(rows Mem) {
				// Each pass fetches its share of the next batch, so memory works all the time.
				for row := i * 16 / len(passes); row < (i+1)*16/len(passes); row++ {
					offset := GP64()
					MOVLQZX(rows.Offset(4*(batchRows+row)), offset)
					for line := range 4 / t.halves() {
						PREFETCHT1(ahead.Idx(offset, 8).Offset(line * lineBytes))
					}
				}
			})
		}
		advance(counters, t.bytes())
		advance(codes, t.bytes())
		advance(ahead, 2*lineBytes)
	})
	t.finish()
}

// countStrip counts with a product in each lane, for AVX2 only. The first half of the lanes has the products of
// three planes. It saves them, as the second half has the same times the fourth plane.
func (t target) countStrip() {
	t.function("countStrip",
		"func(counters, carries *[16]uint32, upper int, codes *[4]uint32, rows *uint32, blocks int, "+
			"absent *[3][8]uint32, saved *[16]uint32)",
		"adds up to four blocks of 16 rows of a strip to its bit-sliced counters.")
	counters, carries, codes, absent := pointer("counters"), pointer("carries"), pointer("codes"), pointer("absent")
	for half := range 2 {
		zero, saved, nth := t.zero(), pointer("saved"), 0
		for i := range 4 {
			VMOVUPS(zero, carries.Offset(i*lineBytes))
		}
		inputs := func(row Mem) []reg.VecVirtual {
			var v reg.VecVirtual
			if at := saved.Offset(nth * t.bytes()); half == 1 {
				v = t.apply(three(VPAND), t.broadcast(row.Offset(12)), at)
			} else {
				factor := func(plane int) reg.VecVirtual {
					return t.apply(three(VPOR), t.broadcast(row.Offset(4*plane)), absent.Offset(plane*t.bytes()))
				}
				v = t.apply(three(VPAND), t.apply(three(VPAND), factor(0), factor(1)), factor(2))
				VMOVUPS(v, at)
			}
			if nth++; nth == 16 {
				advance(saved, 16*t.bytes())
			}
			return []reg.VecVirtual{v}
		}
		t.countPass(pass{[]int{1}, inputs, true}, counters, carries, codes, func(rows Mem) {
			for row := 8 * half; row < 8*(half+1); row++ {
				offset := GP64()
				MOVLQZX(rows.Offset(4*(batchRows+row)), offset)
				SHRL(U8(1), offset.As32())
				PREFETCHT0(codes.Idx(offset, 1))
			}
		})
		advance(counters, t.bytes())
	}
	t.finish()
}

// countPass is a Harley-Seal adder tree for each product, with the lowest four levels in registers.
func (t target) countPass(p pass, counters, carries, codes Mem, prefetch func(rows Mem)) {
	level := func(i, l int) Mem { return counters.Offset((p.products[i]-1)*counterBytes + l*lineBytes) }
	sums := make([][4]reg.VecVirtual, len(p.products))
	for i := range sums {
		for l := range 4 {
			sums[i][l] = t.load(level(i, l))
		}
	}
	rows, carry := pointer("rows"), Mem{Base: GP64()}
	MOVQ(carries.Base, carry.Base)
	var tree func(depth, firstRow int) []reg.VecVirtual
	tree = func(depth, firstRow int) []reg.VecVirtual {
		if depth == 0 {
			offset := GP64()
			MOVLQZX(rows.Offset(4*firstRow), offset)
			if p.strip {
				SHRL(U8(1), offset.As32())
				return p.inputs(codes.Idx(offset, 1))
			}
			return p.inputs(codes.Idx(offset, 8))
		}
		a, b := tree(depth-1, firstRow), tree(depth-1, firstRow+1<<(depth-1))
		for i := range a {
			a[i] = t.fullAdd(sums[i][depth-1], a[i], b[i])
		}
		return a
	}
	repeat(integer("blocks"), 1, func() {
		prefetch(rows)
		for i, sixteens := range tree(4, 0) {
			VMOVUPS(sixteens, carry.Offset(4*i*lineBytes))
		}
		advance(rows, 4*16)
		advance(carry, lineBytes)
	})
	var overflow []reg.VecVirtual
	for i := range sums {
		for l := range 4 {
			VMOVUPS(sums[i][l], level(i, l))
		}
		saved := func(block int) reg.VecVirtual { return t.load(carries.Offset((4*i + block) * lineBytes)) }
		fifth, sixth := t.load(level(i, 4)), t.load(level(i, 5))
		a := t.fullAdd(fifth, saved(0), saved(1))
		overflow = append(overflow, t.fullAdd(sixth, a, t.fullAdd(fifth, saved(2), saved(3))))
		VMOVUPS(fifth, level(i, 4))
		VMOVUPS(sixth, level(i, 5))
	}
	above := counter(0)
	repeat(integer("upper"), 1, func() {
		for i, bit := range overflow {
			at := level(i, 6).Idx(above, 1)
			old := t.load(at)
			VMOVUPS(t.apply(t.either(VPXORD, three(VPXOR)), old, bit), at)
			t.and(old, bit, bit)
		}
		ADDQ(U32(lineBytes), above)
	})
}

func (t target) fold() {
	t.function("fold", "func(sums *float32, counters *[16]uint32, factors *[2][16]float32, groups int)",
		"turns transposed counts of products into counts above each edge, and blends them into sums.")
	sums, counters, factors := pointer("sums"), pointer("counters"), pointer("factors")
	repeat(integer("groups"), 1, func() {
		for half := range t.halves() {
			var count [16]reg.VecVirtual
			for c := 1; c < 16; c++ {
				count[c] = t.load(counters.Offset((c-1)*counterBytes + half*t.bytes()))
			}
			for bit := 1; bit < 16; bit *= 2 {
				for c := 1; c < 16; c++ {
					if c&bit == 0 {
						VPSUBD(count[c|bit], count[c], count[c])
					}
				}
			}
			for c := 14; c >= 1; c-- {
				VPADDD(count[c+1], count[c], count[c])
			}
			for c := 1; c < 16; c++ {
				at := sums.Offset((c-1)*lineBytes + half*t.bytes())
				change := t.apply(VMULPS, t.float(count[c]), factors.Offset(lineBytes))
				VMOVUPS(t.apply(VADDPS, t.apply(VMULPS, t.load(at), factors), change), at)
			}
		}
		advance(counters, lineBytes)
		advance(sums, 32*lineBytes)
	})
	t.finish()
}
