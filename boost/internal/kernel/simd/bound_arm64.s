//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// These set a to lesser(a, b) and greater(a, b). FMIN and FMAX would treat NaN and signed zeros differently.
#define LESSER(b, a) FCMGT(a, b, 15); BIF(15, b, a)
#define GREATER(b, a) FCMGT(b, a, 15); BIF(15, b, a)

// CLIP sets d to sum plus slack, kept between zero and total.
#define CLIP(sum, slack, total, d) FADD(slack, sum, d); GREATER(23, d); LESSER(total, d)

// These are the cases of Loss.Estimate, with the same order of rounding.
#define ERROR(posA, negA, posB, negB, d) \
	FADD(negB, posA, d);  \
	FADD(posB, negA, 10); \
	LESSER(10, d)

#define SQUARED(posA, negA, posB, negB, d) \
	FADD(negA, posA, 10); \
	FADD(negB, posB, 11); \
	GREATER(22, 10);      \
	GREATER(22, 11);      \
	FMUL(negA, posA, d);  \
	FMUL(negB, posB, 12); \
	FMUL(11, d, d);       \
	FMUL(10, 12, 12);     \
	FADD(12, d, d);       \
	FMUL(11, 10, 10);     \
	FDIV(10, d, d)

#define ROOT(posA, negA, posB, negB, d) \
	FMUL(negA, posA, d);  \
	FMUL(negB, posB, 10); \
	FSQRT(d, d);          \
	FSQRT(10, 10);        \
	FADD(10, d, d)

// CORNERS puts the loss at the two corners of a bin's box in V8 and V9.
#define CORNERS(LOSS) LOSS(24, 3, 4, 5, 8); LOSS(2, 25, 6, 7, 9)

// boundNEON is boundSlot for four slots at a time. Registers come in pairs, for the positive and the negative class:
// V0 has the sums, V2 the least and V24 the most weight, V16 the totals, V18 minus Over, and V20 Under.
TEXT ·boundNEON(SB), NOSPLIT, $0-64
	MOVD  bounds+0(FP), R0
	MOVD  byBin+8(FP), R1
	MOVD  sums+16(FP), R2
	MOVD  skip+24(FP), R3
	MOVD  box+32(FP), R7
	MOVD  groups+40(FP), R4
	MOVD  parts+48(FP), R5
	MOVD  loss+56(FP), R6
	FMOVQ (R7), F16
	FMOVQ 64(R7), F17
	FMOVQ 128(R7), F18
	FMOVQ 192(R7), F19
	FMOVQ 256(R7), F20
	FMOVQ 320(R7), F21
	FMOVQ 384(R7), F22              // V22 is one, and V23 is zero.
	CLEAR(V23)
	MOVD  $0x7f7fffff, R13          // This is math.MaxFloat32.

group:
	MOVD $0, R7                     // R7 is the offset of the quarter.

quarter:
	ADD  R7, R1, R8
	ADD  R7, R2, R9
	ADD  R7, R3, R10
	MOVD R5, R11
	VMOV V16.B16, V24.B16
	VMOV V17.B16, V25.B16
	VDUP R13, V26.S4                // V26 is the least bound.

part:
	FMOVQ.P 64(R10), F27            // The top bit of V27 says whether to skip the bin.
	MOVD    $const_Bins, R12

bin:
	FMOVQ   (64*const_Bins)(R9), F1
	FMOVQ.P 64(R9), F0
	CLIP(0, 18, 16, 2)
	CLIP(1, 19, 17, 3)
	FSUB(24, 16, 4)
	FSUB(3, 17, 5)
	FSUB(2, 16, 6)
	FSUB(25, 17, 7)
	CMP     $const_Squared, R6
	BEQ     squared
	BGT     root
	CORNERS(ERROR)
	B       estimated

squared:
	CORNERS(SQUARED)
	B estimated

root:
	CORNERS(ROOT)

estimated:
	LESSER(9, 8)
	CMLT_ZERO(27, 9)
	VSHL    $1, V27.S4, V27.S4
	VORR    V9.B16, V8.B16, V8.B16
	FMOVQ.P F8, 64(R8)
	LESSER(26, 8)
	VMOV    V8.B16, V26.B16
	CLIP(0, 20, 16, 24)
	CLIP(1, 21, 17, 25)
	SUB     $1, R12
	CBNZ    R12, bin
	ADD     $(64*const_Bins), R9
	SUB     $1, R11
	CBNZ    R11, part
	FMOVQ.P F26, 16(R0)
	ADD     $16, R7
	TBZ     $6, R7, quarter
	ADD     R5<<11, R2
	ADD     R5<<6, R3
	SUB     $1, R4
	CBNZ    R4, group
	RET
