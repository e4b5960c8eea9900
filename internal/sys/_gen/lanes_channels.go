package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match package lanes.
const (
	orientations = 6
	cos30        = 28378
	treeBytes    = 28
)

func (t target) words(bytes Mem) reg.VecVirtual {
	v := t.vec()
	VPMOVZXBW(bytes, v)
	return v
}

func (t target) broadcastWord(from Op) reg.VecVirtual {
	v := t.vec()
	VPBROADCASTW(from, v)
	return v
}

func (t target) gradients() {
	t.function("gradients", "func(sums *uint16, pixels *uint8, stride, rows, n int)",
		"sums the gradient's magnitude and its share in each direction over some rows, for 16 columns at a time.")
	sums, pixels, stride, listBytes := pointer("sums"), pointer("pixels"), integer("stride"), integer("n")
	ADDQ(listBytes, listBytes)
	cosine := t.constant(cos30<<16 | cos30)
	minus := func(a, b Op) reg.VecVirtual { return t.apply(VPSUBW, a, b) }
	plus := func(a, b Op) reg.VecVirtual { return t.apply(VPADDW, a, b) }
	repeat(integer("n"), 16, func() {
		var totals []reg.VecVirtual
		for range 1 + orientations {
			totals = append(totals, t.zero())
		}
		top := Mem{Base: copyOf(pixels.Base)}
		repeat(integer("rows"), 1, func() {
			middle, bottom := top.Idx(stride, 1), top.Idx(stride, 2)
			step := func(to, from Mem) reg.VecVirtual { return minus(t.words(to), t.words(from)) }
			falling, rising := step(bottom.Offset(2), top), step(top.Offset(2), bottom)
			across, down := step(middle.Offset(2), middle), step(bottom.Offset(1), top.Offset(1))
			dx, dy := plus(plus(falling, rising), plus(across, across)), plus(minus(falling, rising), plus(down, down))
			// The diagonal pairs are made in turn, to spare registers.
			diagonals := func(wide, narrow reg.VecVirtual) (sum, difference reg.VecVirtual) {
				a, b := t.apply(VPMULHRSW, wide, cosine), t.apply(VPSRAW, narrow, U8(1))
				return plus(a, b), minus(a, b)
			}
			projections := [orientations]reg.VecVirtual{0: dx, 3: dy}
			projections[1], projections[5] = diagonals(dx, dy)
			projections[2], projections[4] = diagonals(dy, dx)
			magnitude := t.zero()
			for _, p := range projections {
				VPABSW(p, p)
				VPMAXSW(p, magnitude, magnitude)
			}
			VPADDW(magnitude, totals[0], totals[0])
			VPMULHRSW(cosine, magnitude, magnitude)
			for k, p := range projections {
				VPADDW(t.apply(VPSUBUSW, p, magnitude), totals[k+1], totals[k+1])
			}
			ADDQ(stride, top.Base)
		})
		to := Mem{Base: copyOf(sums.Base)}
		for _, total := range totals {
			VMOVUPS(total, to)
			ADDQ(listBytes, to.Base)
		}
		advance(sums, t.bytes())
		advance(pixels, 16)
	})
	t.finish()
}

// inOrder undoes what packing two vectors does to the order of their halves.
const inOrder = U8(0xd8)

func (t target) addPairs() {
	t.function("addPairs", "func(sums, items *uint16, n int)", "adds neighbouring items.")
	sums, items := pointer("sums"), pointer("items")
	repeat(integer("n"), 16, func() {
		v := t.apply(three(VPHADDW), t.load(items), items.Offset(t.bytes()))
		VPERMQ(inOrder, v, v)
		VMOVUPS(v, sums)
		advance(sums, t.bytes())
		advance(items, 2*t.bytes())
	})
	t.finish()
}

func (t target) amplify() {
	t.function("amplify", "func(bytes *uint8, items, gains *uint16, n, shift int)",
		"multiplies shifted items by their gains, and stores them as bytes.")
	bytes, items, gains, shift := pointer("bytes"), pointer("items"), pointer("gains"), XMM()
	VMOVQ(integer("shift"), shift)
	repeat(integer("n"), 16, func() {
		v := t.apply(VPMULHUW, t.apply(VPSLLW, t.load(items), shift), gains)
		VPACKUSWB(v, v, v)
		VPERMQ(inOrder, v, v)
		VMOVUPS(v.AsX(), bytes)
		advance(bytes, 16)
		advance(items, t.bytes())
		advance(gains, t.bytes())
	})
	t.finish()
}

func (t target) smooth() {
	t.function("smooth", "func(smoothed, bytes *uint8, stride, n int)", "applies the filter 1 2 1 in both directions.")
	smoothed, bytes, stride := pointer("smoothed"), pointer("bytes"), integer("stride")
	filter := func(a reg.VecVirtual, b, c Op) reg.VecVirtual { return t.apply(VPAVGB, t.apply(VPAVGB, a, c), b) }
	across := func(row Mem) reg.VecVirtual { return filter(t.load(row), row.Offset(1), row.Offset(2)) }
	repeat(integer("n"), t.bytes(), func() {
		VMOVUPS(filter(across(bytes), across(bytes.Idx(stride, 1)), across(bytes.Idx(stride, 2))), smoothed)
		advance(smoothed, t.bytes())
		advance(bytes, t.bytes())
	})
	t.finish()
}

func (t target) softCascade() {
	t.function("softCascade", "func(scores *int16, bytes *uint8, n int, trees *byte, count, floor int)",
		"adds the trees' leaves for 16 windows at a time, until all of them are rejected.")
	scores, bytes, x := pointer("scores"), pointer("bytes"), XMM()
	VMOVQ(integer("floor"), x)
	floor, rejected := t.broadcastWord(x), t.constant(0x80008000)
	blend := func(mask, set, unset reg.VecVirtual) reg.VecVirtual {
		v := t.vec()
		VPBLENDVB(mask, set, unset, v)
		return v
	}
	repeat(integer("n"), 16, func() {
		tree, sum := pointer("trees"), t.zero()
		alive := t.apply(VPCMPEQW, sum, sum)
		goesLeft := func(node int) reg.VecVirtual {
			offset := GP64()
			MOVLQSX(tree.Offset(4*node), offset)
			return t.apply(VPCMPGTW, t.broadcastWord(tree.Offset(12+2*node)), t.words(bytes.Idx(offset, 1)))
		}
		leaf := func(i int) reg.VecVirtual { return t.broadcastWord(tree.Offset(18 + 2*i)) }
		repeat(integer("count"), 1, func() {
			left, right := blend(goesLeft(1), leaf(0), leaf(1)), blend(goesLeft(2), leaf(2), leaf(3))
			VPADDSW(blend(goesLeft(0), left, right), sum, sum)
			VPAND(t.apply(VPCMPGTW, sum, floor), alive, alive)
			VPTEST(alive, alive)
			JZ(LabelRef("done"))
			advance(tree, treeBytes)
		})
		Label("done")
		VMOVUPS(blend(alive, sum, rejected), scores)
		advance(scores, t.bytes())
		advance(bytes, 16)
	})
	t.finish()
}
