package main

import (
	"fmt"
	"log"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// lineBytes is the size of a stored vector. AVX2 takes it in two halves.
const lineBytes = 64

// Predicates of VCMPPS.
const (
	less           = U8(0x11)
	greaterOrEqual = U8(0x1d)
)

// target hides the differences between AVX2 and AVX-512 that do not matter to a kernel.
type target struct{ lanes int }

func (t target) avx512() bool { return t.lanes == 16 }
func (t target) bytes() int   { return 4 * t.lanes }
func (t target) halves() int  { return lineBytes / t.bytes() }

func (t target) function(name, signature, doc string) {
	suffix := "AVX2"
	if t.avx512() {
		suffix = "AVX512"
	}
	TEXT(name+suffix, NOSPLIT, signature)
	Pragma("noescape")
	Doc(name + suffix + " " + doc)
}

func (t target) finish() {
	VZEROUPPER()
	RET()
}

func (t target) vec() reg.VecVirtual {
	if t.avx512() {
		return ZMM()
	}
	return YMM()
}

// either picks the spelling of an instruction.
func (t target) either(avx512, avx2 func(...Op)) func(...Op) {
	if t.avx512() {
		return avx512
	}
	return avx2
}

func three(f func(a, b, dst Op)) func(...Op) {
	return func(ops ...Op) { f(ops[0], ops[1], ops[2]) }
}

func (t target) and(a, b, dst Op) { t.either(VPANDD, three(VPAND))(a, b, dst) }
func (t target) or(a, b, dst Op)  { t.either(VPORD, three(VPOR))(a, b, dst) }
func (t target) xor(a, b, dst Op) { t.either(VPXORD, three(VPXOR))(a, b, dst) }

// apply emits an instruction of two inputs into a fresh register: a op b.
func (t target) apply(instruction func(...Op), a, b Op) reg.VecVirtual {
	dst := t.vec()
	instruction(b, a, dst)
	return dst
}

func (t target) zero() reg.VecVirtual {
	v := t.vec()
	t.xor(v, v, v)
	return v
}

func (t target) load(from Op) reg.VecVirtual {
	v := t.vec()
	VMOVUPS(from, v)
	return v
}

func (t target) broadcast(from Op) reg.VecVirtual {
	v := t.vec()
	VPBROADCASTD(from, v)
	return v
}

func (t target) constant(bits uint32) reg.VecVirtual {
	r, x := GP32(), XMM()
	MOVL(U32(bits), r)
	VMOVD(r, x)
	return t.broadcast(x)
}

func (t target) float(v Op) reg.VecVirtual {
	f := t.vec()
	VCVTDQ2PS(v, f)
	return f
}

// paramAddress is for a float, which avo would load with an SSE instruction. Among AVX instructions, that costs
// hundreds of cycles on Intel's processors.
func paramAddress(name string) Mem {
	param, err := Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return param.Addr
}

func (t target) broadcastParam(name string) reg.VecVirtual {
	v := t.vec()
	VBROADCASTSS(paramAddress(name), v)
	return v
}

func pointer(name string) Mem          { return Mem{Base: Load(Param(name), GP64())} }
func integer(name string) reg.Register { return Load(Param(name), GP64()) }

func counter(start int) reg.GPVirtual {
	r := GP64()
	MOVQ(U32(start), r)
	return r
}

func advance(m Mem, bytes int) { ADDQ(U32(bytes), m.Base) }

var labels int

func newLabel(name string) string {
	labels++
	return fmt.Sprintf("%s%d", name, labels)
}

// repeat runs body until left, which must be positive, has been counted down by step.
func repeat(left reg.Register, step int, body func()) {
	loop := newLabel("loop")
	Label(loop)
	body()
	SUBQ(U32(step), left)
	JG(LabelRef(loop))
}
