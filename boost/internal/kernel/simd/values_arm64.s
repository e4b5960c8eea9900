//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// LOCATE reads the address of term k's row, and its factor.
#define LOCATE(k, row, factor) \
	MOVD    (8*k)(R4), row; \
	ADD     R3, row;        \
	VLD1R.P 4(R5), [factor.S4]

// NARROW copies the low half of each lane to its high half.
#define NARROW(v) VTRN1 v.H8, v.H8, v.H8

#define TERM(OP, row, factor) \
	VLD1.P 64(row), V4_7; \
	EACH_BY(OP, factor, 4, 0)

// SUM sets V0 to V3 to V26 plus the next 64 bytes of each row times its factor. R6 is zero for six rows.
#define SUM(OP, done) \
	VMOV V26.B16, V0.B16; \
	VMOV V26.B16, V1.B16; \
	VMOV V26.B16, V2.B16; \
	VMOV V26.B16, V3.B16; \
	TERM(OP, R7, 16);     \
	TERM(OP, R8, 17);     \
	TERM(OP, R9, 18);     \
	TERM(OP, R10, 19);    \
	TERM(OP, R11, 20);    \
	TERM(OP, R12, 21);    \
	CBZ R6, done;         \
	TERM(OP, R13, 22);    \
	TERM(OP, R14, 23);    \
	TERM(OP, R15, 24);    \
done:

// SCALE stores the 16 sums in the four registers from number v on, as floats times their scales.
#define SCALE(v) \
	VLD1.P 64(R1), V4_7;   \
	SCVTF(v, v);           \
	SCVTF(v+1, v+1);       \
	SCVTF(v+2, v+2);       \
	SCVTF(v+3, v+3);       \
	EACH(FMUL, v, 4, 4);   \
	VST1.P V4_7, 64(R0)

// combineNEON sums a narrow table in 16 bits, less the least sum, which it adds again in 32 bits.
TEXT ·combineNEON(SB), NOSPLIT, $0-72
	MOVD dst+0(FP), R0
	MOVD scale+8(FP), R1
	MOVD n+16(FP), R2
	MOVD table+24(FP), R3
	MOVD offsets+32(FP), R4
	MOVD factors+40(FP), R5
	MOVD many+64(FP), R6
	LOCATE(0, R7, V16)
	LOCATE(1, R8, V17)
	LOCATE(2, R9, V18)
	LOCATE(3, R10, V19)
	LOCATE(4, R11, V20)
	LOCATE(5, R12, V21)
	LOCATE(6, R13, V22)
	LOCATE(7, R14, V23)
	LOCATE(8, R15, V24)
	MOVD narrow+56(FP), R3
	CBNZ R3, narrowFactors
	CLEAR(V26)

wide:
	SUM(MLA, wideSummed)
	SCALE(0)
	SUBS $16, R2
	BGT  wide
	RET

narrowFactors:
	NARROW(V16); NARROW(V17); NARROW(V18)
	NARROW(V19); NARROW(V20); NARROW(V21)
	NARROW(V22); NARROW(V23); NARROW(V24)
	MOVW least+48(FP), R3
	VDUP R3, V25.S4
	NEG  R3, R3
	VDUP R3, V26.H8

narrow:
	SUM(MLA_8H, narrowSummed)
	VUADDW  V0.H4, V25.S4, V8.S4
	VUADDW2 V0.H8, V25.S4, V9.S4
	VUADDW  V1.H4, V25.S4, V10.S4
	VUADDW2 V1.H8, V25.S4, V11.S4
	VUADDW  V2.H4, V25.S4, V12.S4
	VUADDW2 V2.H8, V25.S4, V13.S4
	VUADDW  V3.H4, V25.S4, V14.S4
	VUADDW2 V3.H8, V25.S4, V15.S4
	SCALE(8)
	SCALE(12)
	SUBS    $32, R2
	BGT     narrow
	RET

// TOTAL adds up the lanes of v.
#define TOTAL(v, sum) \
	VADDV v.S4, v; \
	VMOV  v.S[0], sum

// tallyNEON takes eight values at a time. Those past the end are infinite, and count for nothing.
TEXT ·tallyNEON(SB), NOSPLIT, $0-40
	MOVD  values+0(FP), R0
	MOVD  weights+8(FP), R1
	MOVD  n+16(FP), R2
	FMOVS pivot+24(FP), F16
	VDUP  V16.S[0], V16.S4
	CLEAR(V17)
	CLEAR(V18)

loop:
	VLD1.P 32(R0), [V0.S4, V1.S4]
	VLD1.P 32(R1), [V2.S4, V3.S4]
	FCMGT(0, 16, 0)
	FCMGT(1, 16, 1)
	VAND   V2.B16, V0.B16, V0.B16
	VAND   V3.B16, V1.B16, V1.B16
	ABS(0, 2)
	ABS(1, 3)
	VADD   V1.S4, V0.S4, V0.S4
	VADD   V3.S4, V2.S4, V2.S4
	VADD   V0.S4, V17.S4, V17.S4
	VADD   V2.S4, V18.S4, V18.S4
	SUBS   $8, R2
	BGT    loop
	TOTAL(V17, R0)
	TOTAL(V18, R1)
	MOVW   R0, signed+32(FP)
	MOVW   R1, mass+36(FP)
	RET

// START_PACKING prepares R9 and V31 for SHUFFLE. A lane adds its bit of an offset in shuffles, and its size above that.
#define START_PACKING \
	MOVD  $·shuffles(SB), R9; \
	VMOVQ $0x0000042000000410, $0x0000048000000440, V31

// SHUFFLE turns the mask in V2 into the shuffle that packs its lanes, and sets R7 to their size in bytes.
#define SHUFFLE \
	VAND V31.B16, V2.B16, V2.B16; \
	TOTAL(V2, R7);                \
	ADD  R7.UXTB, R9, R8;         \
	VLD1 (R8), [V2.B16];          \
	LSR  $8, R7

// APPEND packs v by that shuffle, and stores it at the end of a list.
#define APPEND(v, end) \
	VTBL V2.B16, [v.B16], v.B16; \
	VST1 [v.B16], (end);         \
	ADD  R7, end

// filterNEON takes four values at a time. Those past the end are infinite, and are not kept.
TEXT ·filterNEON(SB), NOSPLIT, $0-64
	MOVD  keptValues+0(FP), R0
	MOVD  values+8(FP), R1
	MOVD  keptWeights+16(FP), R2
	MOVD  weights+24(FP), R3
	MOVD  n+32(FP), R4
	FMOVS low+40(FP), F16
	FMOVS high+44(FP), F17
	VDUP  V16.S[0], V16.S4
	VDUP  V17.S[0], V17.S4
	MOVD  R0, R5
	START_PACKING

loop:
	VLD1.P 16(R1), [V0.S4]
	VLD1.P 16(R3), [V1.S4]
	FCMGE(16, 0, 2)
	FCMGT(0, 17, 3)
	VAND   V3.B16, V2.B16, V2.B16
	SHUFFLE
	APPEND(V0, R0)
	APPEND(V1, R2)
	SUBS   $4, R4
	BGT    loop
	SUB    R5, R0
	LSR    $2, R0
	MOVD   R0, ret+56(FP)
	RET

// screenNEON lists the packed weights of the values in the inner bins, with their bins, and then adds them one by one.
TEXT ·screenNEON(SB), NOSPLIT, $0-64
	MOVD  histogram+0(FP), R0
	MOVD  values+8(FP), R1
	MOVD  weights+16(FP), R2
	MOVD  n+24(FP), R3
	FMOVS origin+32(FP), F16
	FMOVS scale+36(FP), F17
	MOVD  kept+40(FP), R4
	VDUP  V16.S[0], V16.S4
	VDUP  V17.S[0], V17.S4
	MOVD  $const_InnerBins, R5
	VDUP  R5, V18.S4
	SCVTF(18, 18)
	CLEAR(V19)                      // V19 and V20 are the weight of each class from the origin on.
	CLEAR(V20)
	MOVD  R4, R5
	START_PACKING

quarter:
	VLD1.P  16(R1), [V0.S4]
	FMOVQ   128(R2), F6
	FMOVQ   64(R2), F5
	FMOVQ.P 16(R2), F4
	FCMGE(16, 0, 1)
	VAND    V1.B16, V4.B16, V4.B16
	VAND    V1.B16, V5.B16, V5.B16
	VADD    V4.S4, V19.S4, V19.S4
	VADD    V5.S4, V20.S4, V20.S4
	FSUB(16, 0, 0)
	FMUL(17, 0, 0)
	FCMGT(0, 18, 2)
	VAND    V1.B16, V2.B16, V2.B16
	FCVTZU(0, 0)
	VORR    V6.B16, V0.B16, V0.B16
	SHUFFLE
	APPEND(V0, R5)
	SUB     $4, R3
	TST     $(const_Lanes-1), R3
	BNE     quarter
	ADD     $128, R2
	CBNZ    R3, quarter
	TOTAL(V19, R7)
	TOTAL(V20, R8)
	MOVW    R7, pos+56(FP)
	MOVW    R8, neg+60(FP)
	B       next

add:
	MOVWU.P 4(R4), R6
	AND     $((1<<const_indexBits)-1), R6, R7
	MOVWU   (R0)(R7<<2), R8
	ADDW    R6>>const_indexBits, R8
	MOVW    R8, (R0)(R7<<2)

next:
	CMP R5, R4
	BLO add
	RET

// exchangeNEON puts the lesser of each lane in the first row of a pair, and the greater in the second.
TEXT ·exchangeNEON(SB), NOSPLIT, $0-24
	MOVD rows+0(FP), R0
	MOVD pairs+8(FP), R1
	MOVD n+16(FP), R2

pair:
	MOVHU.P 2(R1), R3
	MOVHU.P 2(R1), R4
	ADD     R3<<3, R0, R3
	ADD     R4<<3, R0, R4
	VLD1    (R3), V0_3
	VLD1    (R4), V4_7
	EACH(FMIN, 0, 4, 8)
	EACH(FMAX, 0, 4, 12)
	VST1    V8_11, (R3)
	VST1    V12_15, (R4)
	SUB     $1, R2
	CBNZ    R2, pair
	RET
