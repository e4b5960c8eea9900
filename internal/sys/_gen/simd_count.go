package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match simd.Counters.
const (
	counterBytes = 39 * lineBytes
	batchRows    = 64
	maxPlanes    = 6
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
	strip    bool // whether the rows are those of a strip, whose planes have 4 bytes and not 64
}

// product returns the AND of some planes of a row, and of v unless that is nil.
func (t target) product(v reg.VecVirtual, row Mem, planes int) reg.VecVirtual {
	for plane := range maxPlanes {
		switch at := row.Offset(plane * lineBytes); {
		case planes>>plane&1 == 0:
		case v == nil:
			v = t.load(at)
		default:
			v = t.apply(t.either(VPANDD, three(VPAND)), v, at)
		}
	}
	return v
}

func (t target) passes(planes int) (passes []pass) {
	single := func(product int) pass {
		return pass{products: []int{product}, inputs: func(row Mem) []reg.VecVirtual {
			return []reg.VecVirtual{t.product(nil, row, product)}
		}}
	}
	if !t.avx512() {
		for product := 1; product < 1<<planes; product++ {
			passes = append(passes, single(product))
		}
		return passes
	}
	// A pass takes two neighbouring planes, and one product of those above them.
	for x := 1; x < 1<<planes/2; x *= 4 {
		for y, above := 2*x, 0; above < 1<<planes; above += 4 * x {
			products := []int{above | x, above | y, above | x | y}
			passes = append(passes, pass{products: products, inputs: func(row Mem) []reg.VecVirtual {
				common := t.product(nil, row, above)
				a, b := t.product(common, row, x), t.product(common, row, y)
				return []reg.VecVirtual{a, b, t.apply(VPANDD, a, b)}
			}})
		}
	}
	if planes%2 == 1 {
		passes = append(passes, single(1<<planes/2))
	}
	return passes
}

func (t target) count(planes int) {
	t.function(fmt.Sprint("count", planes),
		"func(counters, carries *[16]uint32, upper int, codes *[16]uint32, rows *uint32, blocks int)",
		"adds up to four blocks of 16 rows to the bit-sliced counters of all products.")
	counters, carries, codes := pointer("counters"), pointer("carries"), pointer("codes")
	zero := t.zero()
	for i := range 12 {
		VMOVUPS(zero, carries.Offset(i*lineBytes))
	}
	ahead := Mem{Base: GP64()}
	MOVQ(codes.Base, ahead.Base)
	passes, lines := t.passes(planes), (planes+t.halves()-1)/t.halves()
	repeat(counter(t.halves()), 1, func() {
		for i, p := range passes {
			t.countPass(p, counters, carries, codes, func(rows Mem) {
				// Each pass fetches its share of the next batch, so memory works all the time.
				for row := i * 16 / len(passes); row < (i+1)*16/len(passes); row++ {
					offset := GP64()
					MOVLQZX(rows.Offset(4*(batchRows+row)), offset)
					for line := range lines {
						PREFETCHT1(ahead.Idx(offset, 8).Offset(line * lineBytes))
					}
				}
			})
		}
		advance(counters, t.bytes())
		advance(codes, t.bytes())
		advance(ahead, (planes-lines)*lineBytes)
	})
	t.finish()
}

// countStrip counts with a product in each lane, for AVX2 only. The first half of the lanes has the products of
// three planes. It saves them, as the second half has the same times the fourth plane.
// The part names the planes beyond the fourth that all the products have.
func (t target) countStrip(part int) {
	t.function(fmt.Sprint("countStrip", part),
		"func(counters, carries *[16]uint32, upper int, codes, rows *uint32, blocks int, "+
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
				for upper := range maxPlanes - 4 {
					if part>>upper&1 != 0 {
						VPAND(t.broadcast(row.Offset(4*(4+upper))), v, v)
					}
				}
				VMOVUPS(v, at)
			}
			if nth++; nth == 16 {
				advance(saved, 16*t.bytes())
			}
			return []reg.VecVirtual{v}
		}
		t.countPass(pass{[]int{0}, inputs, true}, counters, carries, codes, func(rows Mem) {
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
	level := func(i, l int) Mem { return counters.Offset(p.products[i]*counterBytes + l*lineBytes) }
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

func (t target) fold(planes int) {
	t.function(fmt.Sprint("fold", planes),
		"func(sums *float32, counters *[16]uint32, factors *[2][16]float32, groups int)",
		"turns transposed counts of products into counts above each edge, and blends them into sums.")
	sums, counters, factors := pointer("sums"), pointer("counters"), pointer("factors")
	repeat(integer("groups"), 1, func() {
		for half := range t.halves() {
			for part := range 1 << planes / 16 {
				at := half * t.bytes()
				t.foldPart(sums.Offset(part*sumsBytes+at), counters.Offset(at), factors, part, 1<<planes/16)
			}
		}
		advance(counters, lineBytes)
		advance(sums, 1<<planes/16*sumsBytes)
	})
	t.finish()
}

// sumsBytes is the size of simd.Sums.
const sumsBytes = 32 * lineBytes

// foldPart takes the 16 bins whose codes have the part as their upper bits.
func (t target) foldPart(sums, counters, factors Mem, part, parts int) {
	// within adds the count of a product of the lower planes, over the examples whose upper bits are exactly upper.
	within := func(sum reg.VecVirtual, upper, product int) reg.VecVirtual {
		for more := upper; more < parts; more++ {
			switch at := counters.Offset((16*more + product) * counterBytes); {
			case more&upper != upper:
			case sum == nil:
				sum = t.load(at)
			case bits.OnesCount(uint(more^upper))%2 == 1:
				VPSUBD(at, sum, sum)
			default:
				VPADDD(at, sum, sum)
			}
		}
		return sum
	}
	addLaterParts := func(sum reg.VecVirtual) reg.VecVirtual {
		for later := part + 1; later < parts; later++ {
			sum = within(sum, later, 0)
		}
		return sum
	}
	blend := func(bin int, after reg.VecVirtual) {
		at := sums.Offset(bin * lineBytes)
		change := t.apply(VMULPS, t.float(after), factors.Offset(lineBytes))
		VMOVUPS(t.apply(VADDPS, t.apply(VMULPS, t.load(at), factors), change), at)
	}
	var count [16]reg.VecVirtual
	for c := 1; c < 16; c++ {
		count[c] = within(nil, part, c)
	}
	for bit := 1; bit < 16; bit *= 2 {
		for c := 1; c < 16; c++ {
			if c&bit == 0 {
				VPSUBD(count[c|bit], count[c], count[c])
			}
		}
	}
	addLaterParts(count[15])
	for c := 14; c >= 1; c-- {
		VPADDD(count[c+1], count[c], count[c])
	}
	for c := 1; c < 16; c++ {
		blend(c-1, count[c])
	}
	if part+1 < parts {
		blend(15, addLaterParts(nil))
	}
}
