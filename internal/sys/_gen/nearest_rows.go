package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A block of package nearest has a vector of rows for each of its groups, and meets a tile of centres at a time.
const (
	rowGroups   = 3
	columnBytes = 32 * rowGroups
	tileCentres = 4
)

// element is a type in which rows are stored.
type element struct {
	suffix, name string
	bytes        int
}

func (t target) nearestRoutines() {
	if t.avx512() {
		t.scoreShortsVNNI()
		return
	}
	for _, e := range []element{{"Doubles", "float64", 8}, {"Floats", "float32", 4}, {"Bytes", "uint8", 1}} {
		t.packRows(e)
		t.addRows(e)
		t.measureRows(e)
	}
	t.lengths()
	t.score()
	t.quantise()
	t.scoreShorts()
	t.judge()
}

// widen loads four values as float64.
func (e element) widen(from Mem) reg.VecVirtual {
	v := YMM()
	switch e.bytes {
	case 8:
		VMOVUPD(from, v)
	case 4:
		VCVTPS2PD(from, v)
	default:
		VPMOVZXBD(from, v.AsX())
		VCVTDQ2PD(v.AsX(), v)
	}
	return v
}

// narrow loads four values of each of two rows as float32, less the origin.
func (e element) narrow(low, high Mem, origin reg.VecVirtual) reg.VecVirtual {
	v := YMM()
	switch e.bytes {
	case 8:
		a, b := e.widen(low), e.widen(high)
		VSUBPD(origin, a, a)
		VSUBPD(origin, b, b)
		VCVTPD2PSY(a, v.AsX())
		VCVTPD2PSY(b, b.AsX())
		VINSERTF128(U8(1), b.AsX(), v, v)
		return v
	case 4:
		VMOVUPS(low, v.AsX())
		VINSERTF128(U8(1), high, v, v)
	default:
		VMOVD(low, v.AsX())
		VPINSRD(U8(1), high, v.AsX(), v.AsX())
		VPMOVZXBD(v.AsX(), v)
		VCVTDQ2PS(v, v)
	}
	VSUBPS(origin, v, v)
	return v
}

func copyOf(r reg.Register) reg.GPVirtual {
	c := GP64()
	MOVQ(r, c)
	return c
}

func times(r reg.Register, factor int) reg.GPVirtual {
	product := GP64()
	IMUL3Q(U32(factor), r, product)
	return product
}

func (t target) packRows(e element) {
	t.function("pack"+e.suffix, "func(block *float32, rows *"+e.name+", columns int, origin *float64)",
		"transposes 24 rows, less the origin, four columns at a time.")
	block, rows, columns, origin := pointer("block"), pointer("rows"), integer("columns"), pointer("origin")
	stride := times(columns, e.bytes)
	triple := times(stride, 3)
	fourRows := []Mem{{}, {Index: stride, Scale: 1}, {Index: stride, Scale: 2}, {Index: triple, Scale: 1}}
	repeat(counter(rowGroups), 1, func() {
		out, shift := Mem{Base: copyOf(block.Base)}, Mem{Base: copyOf(origin.Base)}
		low, high := copyOf(rows.Base), GP64()
		LEAQ(rows.Idx(stride, 4), high)
		repeat(copyOf(columns), 4, func() {
			centre := t.load(shift)
			if e.bytes < 8 {
				VCVTPD2PSY(centre, centre.AsX())
				VINSERTF128(U8(1), centre.AsX(), centre, centre)
			}
			var v []reg.VecVirtual
			for _, row := range fourRows {
				partner := row
				row.Base, partner.Base = low, high
				v = append(v, e.narrow(row, partner, centre))
			}
			for i, unpack := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
				a, b := t.apply(unpack, v[0], v[1]), t.apply(unpack, v[2], v[3])
				VMOVUPS(t.apply(VUNPCKLPD, a, b), out.Offset(2*i*columnBytes))
				VMOVUPS(t.apply(VUNPCKHPD, a, b), out.Offset((2*i+1)*columnBytes))
			}
			ADDQ(U32(4*e.bytes), low)
			ADDQ(U32(4*e.bytes), high)
			advance(shift, 32)
			advance(out, 4*columnBytes)
		})
		LEAQ(rows.Idx(stride, 8), rows.Base)
		advance(block, 32)
	})
	t.finish()
}

// eachRow gives body a row, and the line of a table that the row's label names.
func eachRow(e element, table string, body func(row, line Mem, columns reg.Register)) {
	rows, labels, columns, lines := pointer("rows"), pointer("labels"), integer("columns"), pointer(table)
	stride, lineStride := times(columns, e.bytes), times(integer("stride"), 8)
	repeat(integer("n"), 1, func() {
		line := GP64()
		MOVLQSX(labels, line)
		IMULQ(lineStride, line)
		ADDQ(lines.Base, line)
		body(rows, Mem{Base: line}, columns)
		ADDQ(stride, rows.Base)
		advance(labels, 4)
	})
}

func (t target) addRows(e element) {
	t.function("add"+e.suffix,
		"func(sums *float64, stride int, rows *"+e.name+", labels *int32, n, columns int, origin *float64)",
		"adds each row, less the origin, to the sum of its label, eight columns at a time. "+
			"It prefetches the next block.")
	origin := pointer("origin")
	eachRow(e, "sums", func(row, sum Mem, columns reg.Register) {
		column, loop, ahead := counter(0), newLabel("loop"), Mem{Base: times(columns, 8*rowGroups*e.bytes)}
		ADDQ(row.Base, ahead.Base)
		Label(loop)
		PREFETCHT1(ahead.Idx(column, uint8(e.bytes)))
		for half := range 2 {
			v := e.widen(row.Idx(column, uint8(e.bytes)).Offset(4 * half * e.bytes))
			total := sum.Idx(column, 8).Offset(32 * half)
			VSUBPD(origin.Idx(column, 8).Offset(32*half), v, v)
			VADDPD(total, v, v)
			VMOVUPD(v, total)
		}
		ADDQ(U8(8), column)
		CMPQ(column, columns)
		JL(LabelRef(loop))
	})
	t.finish()
}

func (t target) measureRows(e element) {
	t.function("measure"+e.suffix,
		"func(distances, centres *float64, stride int, rows *"+e.name+", labels *int32, n, columns int, "+
			"last *[8]uint64)",
		"finds each row's squared distance from the centre of its label. last masks the last eight columns.")
	distances, last := pointer("distances"), pointer("last")
	whole := integer("stride")
	SUBQ(U8(8), whole)
	eachRow(e, "centres", func(row, centre Mem, _ reg.Register) {
		column, sums := counter(0), []reg.VecVirtual{t.zero(), t.zero()}
		step := func(masked bool) {
			for half, sum := range sums {
				v := e.widen(row.Idx(column, uint8(e.bytes)).Offset(4 * half * e.bytes))
				VSUBPD(centre.Idx(column, 8).Offset(32*half), v, v)
				if masked {
					VANDPD(last.Offset(32*half), v, v)
				}
				VMULPD(v, v, v)
				VADDPD(v, sum, sum)
			}
		}
		loop, test := newLabel("loop"), newLabel("test")
		JMP(LabelRef(test))
		Label(loop)
		step(false)
		ADDQ(U8(8), column)
		Label(test)
		CMPQ(column, whole)
		JL(LabelRef(loop))
		step(true)
		sum, other := t.apply(VADDPD, sums[0], sums[1]), XMM()
		VEXTRACTF128(U8(1), sum, other)
		VADDPD(other, sum.AsX(), other)
		VHADDPD(other, other, other)
		VMOVSD(other, distances)
		advance(distances, 8)
	})
	t.finish()
}
