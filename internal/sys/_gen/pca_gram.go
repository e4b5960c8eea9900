package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A line of a panel is three vectors of four doubles.
const (
	panelVectors   = 3
	vectorBytes    = 32
	panelLineBytes = panelVectors * vectorBytes
)

// gramRoutines need AVX2 with FMA.
func (t target) gramRoutines() {
	t.multiplyPanels()
	for _, e := range []element{{"Uint8", "uint8", 1}, {"Float32", "float32", 4}, {"Float64", "float64", 8}} {
		t.packPanel(e)
	}
}

// multiplyPanels keeps 4x12 sums in twelve registers, which leaves three for a line of b and one for a.
func (t target) multiplyPanels() {
	t.function("multiply", "func(sums, a, b *float64, lines int)",
		"adds a[12*k+i] * b[12*k+j] to sums[12*i+j], for i < 4, j < 12 and each k < lines in turn.")
	sums, a, b, lines := pointer("sums"), pointer("a"), pointer("b"), integer("lines")
	var tile [4 * panelVectors]reg.VecVirtual
	for i := range tile {
		tile[i] = YMM()
		VMOVUPD(sums.Offset(i*vectorBytes), tile[i])
	}
	Label("line")
	var right [panelVectors]reg.VecVirtual
	for j := range right {
		right[j] = YMM()
		VMOVUPD(b.Offset(j*vectorBytes), right[j])
	}
	for i := range 4 {
		left := YMM()
		VBROADCASTSD(a.Offset(8*i), left)
		for j := range right {
			VFMADD231PD(left, right[j], tile[i*panelVectors+j])
		}
	}
	ADDQ(U8(panelLineBytes), a.Base)
	ADDQ(U8(panelLineBytes), b.Base)
	DECQ(lines)
	JG(LabelRef("line"))
	for i := range tile {
		VMOVUPD(tile[i], sums.Offset(i*vectorBytes))
	}
	t.finish()
}

func (t target) packPanel(e element) {
	t.function("pack"+e.suffix, "func(panel *float64, values *"+e.name+", origin *float64, columns, lines int)",
		"sets panel[12*k+j] to values[columns*k+j] - origin[j], for j < 12 and k < lines.")
	panel, values, origin := pointer("panel"), pointer("values"), pointer("origin")
	columns, lines := integer("columns"), integer("lines")
	Label("line")
	for j := range panelVectors {
		v := e.widen(values.Offset(4 * j * e.bytes))
		VSUBPD(origin.Offset(j*vectorBytes), v, v)
		VMOVUPD(v, panel.Offset(j*vectorBytes))
	}
	LEAQ(values.Idx(columns, uint8(e.bytes)), values.Base)
	ADDQ(U8(panelLineBytes), panel.Base)
	DECQ(lines)
	JG(LabelRef("line"))
	t.finish()
}
