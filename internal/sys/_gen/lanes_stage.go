package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layouts of lanes.Block and lanes.Node.
const (
	blockAt    = 32
	blockAlive = 36
	blockBytes = 40

	nodeWeights   = 48
	nodeThreshold = 60
	nodeCodes     = 64
	nodeLeft      = 96
	nodeRight     = 100
	nodeSelf      = 104
	nodeLast      = 108
	nodeThird     = 109
	nodeBytes     = 112
)

func (t target) add(a, b Op) reg.VecVirtual      { return t.apply(VPADDD, a, b) }
func (t target) subtract(a, b Op) reg.VecVirtual { return t.apply(VPSUBD, a, b) }

func (t target) doubleParam(name string) reg.VecVirtual {
	v := t.vec()
	VBROADCASTSD(paramAddress(name), v)
	return v
}

// doubles widens both halves of a vector.
func (t target) doubles(convert func(...Op), v reg.VecVirtual) [2]reg.VecVirtual {
	upper, halves := XMM(), [2]reg.VecVirtual{t.vec(), t.vec()}
	VEXTRACTF128(U8(1), v, upper)
	convert(v.AsX(), halves[0])
	convert(upper, halves[1])
	return halves
}

// compareDoubles returns a bit for each of eight values.
func (t target) compareDoubles(predicate U8, halves [2]reg.VecVirtual, limit Op) reg.Register {
	var masks [2]reg.GPVirtual
	for i, half := range halves {
		masks[i] = GP32()
		VCMPPD(predicate, limit, half, half)
		VMOVMSKPD(half, masks[i])
	}
	SHLL(U8(4), masks[1])
	ORL(masks[1], masks[0])
	return masks[0]
}

// indexed is the address of the sum whose index from base is the int32 at place.
func indexed(base reg.Register, place Mem) Mem {
	index := GP64()
	MOVLQSX(place, index)
	return Mem{Base: base, Index: index, Scale: 4}
}

func address(m Mem) reg.Register {
	r := GP64()
	LEAQ(m, r)
	return r
}

func (t target) rectangleSum(window reg.Register, corners Mem) reg.VecVirtual {
	corner := func(i int) Mem { return indexed(window, corners.Offset(4*i)) }
	return t.add(t.subtract(t.subtract(t.load(corner(0)), corner(1)), corner(2)), corner(3))
}

// eachBlock keeps the blocks in which a window is alive and passes the test, without a branch, and returns their
// number. The test may change the scales.
func (t target) eachBlock(test func(window reg.Register, scale reg.VecVirtual) (passing reg.Register)) {
	block, left, table, kept := pointer("blocks"), integer("n"), pointer("table"), counter(0)
	out := Mem{Base: address(block)}
	repeat(left, 1, func() {
		scale := t.load(block)
		alive := test(address(indexed(table.Base, block.Offset(blockAt))), scale)
		at, lives := GP32(), GP64()
		MOVL(block.Offset(blockAt), at)
		XORQ(lives, lives)
		ANDL(block.Offset(blockAlive), alive)
		SETNE(lives.As8())
		VMOVUPS(scale, out)
		MOVL(at, out.Offset(blockAt))
		MOVL(alive, out.Offset(blockAlive))
		ADDQ(lives, kept)
		IMUL3Q(U8(blockBytes), lives, lives)
		ADDQ(lives, out.Base)
		advance(block, blockBytes)
	})
	Store(kept, ReturnIndex(0))
	t.finish()
}

func (t target) contrast() {
	t.function("contrast", "func(blocks *byte, n int, table *int32, corners *[8]int32, area, limit float64) int",
		"is the loop of Tables.Contrast.")
	corners, area, limit := pointer("corners"), t.doubleParam("area"), t.doubleParam("limit")
	sign := t.constant(1 << 31)
	one, minus2To31 := t.doubles(VCVTDQ2PD, t.constant(1))[0], t.doubles(VCVTDQ2PD, sign)[0]
	t.eachBlock(func(window reg.Register, scale reg.VecVirtual) reg.Register {
		sums := t.doubles(VCVTDQ2PD, t.rectangleSum(window, corners))
		// The squares are unsigned, so they are converted less 2^31.
		squares := t.doubles(VCVTDQ2PD, t.add(t.rectangleSum(window, corners.Offset(16)), sign))
		scales := [2]reg.VecVirtual{t.vec(), t.vec()}
		for i := range scales {
			scaled := t.apply(VMULPD, t.apply(VSUBPD, squares[i], minus2To31), area)
			spread := t.apply(VSUBPD, scaled, t.apply(VMULPD, sums[i], sums[i]))
			VSQRTPD(spread, spread)
			VCVTPD2PSY(t.apply(VDIVPD, one, spread), scales[i].AsX())
		}
		VINSERTF128(U8(1), scales[1].AsX(), scales[0], scale)
		rounded := t.doubles(VCVTPS2PD, scale)
		for _, half := range rounded {
			VMULPD(area, half, half)
		}
		return t.compareDoubles(less, rounded, limit)
	})
}

// stage takes a test that sets the sign of the lanes that go left. Every node of a tree is
// evaluated, and moves on those lanes that have reached it.
func (t target) stage(name string, test func(window reg.Register, node Mem, scale Op) reg.VecVirtual) {
	t.function(name, "func(blocks *byte, n int, table *int32, nodes *byte, nodeCount int, least float64) int",
		"is the loop of Tables.Run.")
	least := t.doubleParam("least")
	t.eachBlock(func(window reg.Register, scale reg.VecVirtual) reg.Register {
		node, sums, at := pointer("nodes"), [2]reg.VecVirtual{t.zero(), t.zero()}, t.zero()
		repeat(integer("nodeCount"), 1, func() {
			moved, done, next := newLabel("moved"), newLabel("done"), t.vec()
			goLeft := test(window, node, scale)
			VBLENDVPS(goLeft, t.broadcast(node.Offset(nodeLeft)), t.broadcast(node.Offset(nodeRight)), next)
			CMPL(node.Offset(nodeSelf), U8(0))
			JE(LabelRef(moved))
			VBLENDVPS(t.apply(VPCMPEQD, at, t.broadcast(node.Offset(nodeSelf))), next, at, next)
			Label(moved)
			VMOVAPS(next, at)
			CMPB(node.Offset(nodeLast), U8(0))
			JE(LabelRef(done))
			for i, leaves := range t.doubles(VCVTPS2PD, next) {
				VADDPD(leaves, sums[i], sums[i])
			}
			Label(done)
			advance(node, nodeBytes)
		})
		return t.compareDoubles(greaterOrEqual, sums, least)
	})
}

func (t target) haarTest(window reg.Register, node Mem, scale Op) reg.VecVirtual {
	term := func(i int) reg.VecVirtual {
		sum := t.float(t.rectangleSum(window, node.Offset(16*i)))
		return t.apply(VMULPS, sum, t.broadcast(node.Offset(nodeWeights+4*i)))
	}
	value, summed := t.apply(VADDPS, term(0), term(1)), newLabel("summed")
	CMPB(node.Offset(nodeThird), U8(0))
	JE(LabelRef(summed))
	VADDPS(term(2), value, value)
	Label(summed)
	VMULPS(scale, value, value)
	VCMPPS(less, t.broadcast(node.Offset(nodeThreshold)), value, value)
	return value
}

// eachCell visits the outer cells of an LBP grid with their bits in the code, in an order that needs few registers.
func (t target) eachCell(minus func(...Op), row func(int) [4]Mem, visit func(bit int, cell, centre reg.VecVirtual)) {
	across := func(y int) (spans [3]reg.VecVirtual) {
		corners := row(y)
		before := t.load(corners[0])
		for x := range spans {
			after := t.load(corners[x+1])
			spans[x], before = t.apply(minus, after, before), after
		}
		return spans
	}
	b, c := across(1), across(2)
	centre, a := t.apply(minus, c[1], b[1]), across(0)
	for x := range 3 {
		visit(7-x, t.apply(minus, b[x], a[x]), centre)
	}
	visit(4, t.apply(minus, c[2], b[2]), centre)
	d := across(3)
	for x := 2; x >= 0; x-- {
		visit(1+x, t.apply(minus, d[x], c[x]), centre)
	}
	visit(0, t.apply(minus, c[0], b[0]), centre)
}

func (t target) lbpTest(window reg.Register, node Mem, _ Op) reg.VecVirtual {
	var columns [4]Mem
	for x := range columns {
		columns[x] = indexed(window, node.Offset(16+4*x))
	}
	// A comparison gives -1 for a clear bit. So word is the code's upper three bits less 7, and
	// shift is 31 less its lower five, negated.
	var word, shift reg.VecVirtual
	t.eachCell(VPSUBD, func(y int) (corners [4]Mem) {
		start := address(indexed(window, node.Offset(4*y)))
		for x, column := range columns {
			corners[x] = Mem{Base: start, Index: column.Index, Scale: 4}
		}
		return corners
	}, func(bit int, cell, centre reg.VecVirtual) {
		switch below := t.apply(VPCMPGTD, centre, cell); {
		case bit == 7:
			word = below
		case bit > 4:
			word = t.add(t.add(word, word), below)
		case bit == 4:
			shift = below
		default:
			shift = t.add(t.add(shift, shift), below)
		}
	})
	minusOne := t.vec()
	VPCMPEQD(word, word, minusOne) // Adding -1 adds 7 to the three bits that a permutation reads.
	codes := t.apply(VPERMD, t.add(word, minusOne), node.Offset(nodeCodes))
	return t.apply(VPSLLVD, codes, t.subtract(t.zero(), shift))
}

func (t target) codes() {
	t.function("codes", "func(codes *uint8, corners *[16]*uint16, n int)",
		"is the loop of ISA.Codes, for a multiple of 16 images.")
	codes, corners, offset := pointer("codes"), pointer("corners"), counter(0)
	repeat(integer("n"), 16, func() {
		code := t.zero()
		t.eachCell(VPSUBW, func(y int) (row [4]Mem) {
			for x := range row {
				row[x] = Mem{Base: GP64(), Index: offset, Scale: 2}
				MOVQ(corners.Offset(8*(4*y+x)), row[x].Base)
			}
			return row
		}, func(_ int, cell, centre reg.VecVirtual) {
			code = t.apply(VPSUBW, t.apply(VPADDW, code, code), t.apply(VPCMPEQW, t.apply(VPMAXUW, cell, centre), cell))
		})
		upper := XMM()
		VEXTRACTI128(U8(1), code, upper)
		VPACKUSWB(upper, code.AsX(), upper)
		VMOVDQU(upper, codes.Idx(offset, 1))
		ADDQ(U8(16), offset)
	})
	t.finish()
}
