//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// FULL_ADD adds the bits of a and b to sum. It leaves the carry in a, and overwrites b.
#define FULL_ADD(sum, a, b) \
	VEOR a.B16, b.B16, b.B16;   \
	VBIT b.B16, sum.B16, a.B16; \
	VEOR b.B16, sum.B16, sum.B16

#define HALF_ADD(sum, a, carry) \
	VAND a.B16, sum.B16, carry.B16; \
	VEOR a.B16, sum.B16, sum.B16

// LOAD_LEVELS puts a quarter of the six levels from R7 on in V16 to V21. V22 collects the carry out of them.
#define LOAD_LEVELS \
	FMOVQ (R7), F16;    \
	FMOVQ 64(R7), F17;  \
	FMOVQ 128(R7), F18; \
	FMOVQ 192(R7), F19; \
	FMOVQ 256(R7), F20; \
	FMOVQ 320(R7), F21; \
	CLEAR(V22)

// ADD_BLOCK adds the bits of V0 to V15 to the levels with a Harley-Seal adder tree.
// Four blocks carry out of the sixth level at most once.
#define ADD_BLOCK \
	FULL_ADD(V16, V0, V1);   \
	FULL_ADD(V16, V2, V3);   \
	FULL_ADD(V16, V4, V5);   \
	FULL_ADD(V16, V6, V7);   \
	FULL_ADD(V16, V8, V9);   \
	FULL_ADD(V16, V10, V11); \
	FULL_ADD(V16, V12, V13); \
	FULL_ADD(V16, V14, V15); \
	FULL_ADD(V17, V0, V2);   \
	FULL_ADD(V17, V4, V6);   \
	FULL_ADD(V17, V8, V10);  \
	FULL_ADD(V17, V12, V14); \
	FULL_ADD(V18, V0, V4);   \
	FULL_ADD(V18, V8, V12);  \
	FULL_ADD(V19, V0, V8);   \
	HALF_ADD(V20, V0, V1);   \
	HALF_ADD(V21, V1, V2);   \
	VORR V2.B16, V22.B16, V22.B16

// STORE_LEVELS stores the six levels, and carries into R1 more. It overwrites R7 and R8.
#define STORE_LEVELS \
	FMOVQ.P F16, 64(R7);     \
	FMOVQ.P F17, 64(R7);     \
	FMOVQ.P F18, 64(R7);     \
	FMOVQ.P F19, 64(R7);     \
	FMOVQ.P F20, 64(R7);     \
	FMOVQ.P F21, 64(R7);     \
	MOVD    R1, R8;          \
carry:                       \
	FMOVQ   (R7), F0;        \
	VEOR    V22.B16, V0.B16, V1.B16;  \
	VAND    V22.B16, V0.B16, V22.B16; \
	FMOVQ.P F1, 64(R7);      \
	SUB     $1, R8;          \
	CBNZ    R8, carry

// AND_PLANE combines four rows of a product with the next four of the plane at R10.
#define AND_PLANE(a, b, c, d) \
	VLD1.P 64(R10), [V24.S4, V25.S4, V26.S4, V27.S4]; \
	VAND   V24.B16, a.B16, a.B16; \
	VAND   V25.B16, b.B16, b.B16; \
	VAND   V26.B16, c.B16, c.B16; \
	VAND   V27.B16, d.B16, d.B16

// countNEON takes a quarter of the vectors at a time. The frame has a slot of 2048 bytes for each plane k. Its first
// half has that plane of each row, and its second half the latest product whose lowest plane is k. So a product is
// its lowest plane and one saved product. The slot after the last plane has the empty product, which is all ones.
TEXT ·countNEON(SB), 0, $14352-48
	MOVD  counters+0(FP), R0
	MOVD  upper+8(FP), R1
	MOVD  codes+16(FP), R2
	MOVD  rows+24(FP), R3
	MOVD  blocks+32(FP), R4
	MOVD  planes+40(FP), R5
	ADD   $16, RSP, R6
	MOVD  $4, R15
	MOVD  $1, R19
	LSL   R5, R19                // R19 is the number of bins.
	VMOVI $255, V31.B16

quarter:
	MOVD $0, R7

gatherRow:
	ADD   R7<<2, R3, R8
	MOVWU (4*const_Lookahead)(R8), R9
	MOVWU (R8), R8
	ADD   R8<<3, R2, R8
	ADD   R9<<3, R2, R9
	ADD   R7<<4, R6, R10
	MOVD  R5, R11

gatherPlane:
	FMOVQ.P 64(R8), F0
	FMOVQ   F0, (R10)
	PRFM    (R9), PLDL2KEEP
	ADD     $64, R9
	ADD     $2048, R10
	SUB     $1, R11
	CBNZ    R11, gatherPlane
	FMOVQ   F31, 1024(R10)
	ADD     $1, R7
	CMP     R4<<4, R7
	BLT     gatherRow
	MOVD    $1, R13              // R13 is the product, and R14 its counter.
	MOVD    R0, R14

product:
	ADD  $const_counterBytes, R14
	RBIT R13, R10
	CLZ  R10, R10
	ADD  R10<<11, R6, R10        // R10 is the lowest plane.
	ADD  $1024, R10, R11         // R11 is where the product is saved.
	SUB  $1, R13, R9
	AND  R13, R9
	ORR  R19, R9
	RBIT R9, R9
	CLZ  R9, R9
	ADD  R9<<11, R6, R9
	ADD  $1024, R9               // R9 is the product of the other planes.
	MOVD R14, R7
	MOVD R4, R8
	LOAD_LEVELS

block:
	VLD1.P 64(R9), V0_3
	VLD1.P 64(R9), V4_7
	VLD1.P 64(R9), V8_11
	VLD1.P 64(R9), V12_15
	AND_PLANE(V0, V1, V2, V3)
	AND_PLANE(V4, V5, V6, V7)
	AND_PLANE(V8, V9, V10, V11)
	AND_PLANE(V12, V13, V14, V15)
	TBNZ   $0, R13, add          // No product builds on one that has plane 0.
	VST1.P V0_3, 64(R11)
	VST1.P V4_7, 64(R11)
	VST1.P V8_11, 64(R11)
	VST1.P V12_15, 64(R11)

add:
	ADD_BLOCK
	SUB  $1, R8
	CBNZ R8, block
	STORE_LEVELS
	ADD  $1, R13
	CMP  R19, R13
	BLT  product
	ADD  $16, R0
	ADD  $16, R2
	SUB  $1, R15
	CBNZ R15, quarter
	RET

// countStripNEON first writes a part's 16 products of each row to the frame, which has 1024 bytes for each quarter.
TEXT ·countStripNEON(SB), 0, $4112-56
	MOVD  counters+0(FP), R0
	MOVD  upper+8(FP), R1
	MOVD  codes+16(FP), R2
	MOVD  rows+24(FP), R3
	MOVD  blocks+32(FP), R4
	MOVD  absent+40(FP), R7
	MOVD  part+48(FP), R5
	FMOVQ (R7), F30
	FMOVQ 32(R7), F31
	ADD   $16, RSP, R6
	MOVD  R6, R10
	LSL   $4, R4, R7

row:
	MOVWU.P 4(R3), R8
	ADD     R8>>1, R2, R8
	VLD4R.P 16(R8), V0_3
	VORR    V30.B16, V0.B16, V0.B16
	VORR    V31.B16, V1.B16, V1.B16
	VAND    V1.B16, V0.B16, V0.B16
	TBZ     $0, R5, sixthPlane
	VLD1R   (R8), [V1.S4]
	VAND    V1.B16, V0.B16, V0.B16

sixthPlane:
	TBZ   $1, R5, products
	ADD   $4, R8
	VLD1R (R8), [V1.S4]
	VAND  V1.B16, V0.B16, V0.B16

products:
	VAND    V0.B16, V2.B16, V1.B16
	VAND    V0.B16, V3.B16, V2.B16
	VAND    V1.B16, V3.B16, V3.B16
	FMOVQ   F1, 1024(R10)
	FMOVQ   F2, 2048(R10)
	FMOVQ   F3, 3072(R10)
	FMOVQ.P F0, 16(R10)
	SUB     $1, R7
	CBNZ    R7, row
	MOVD    $4, R15

quarter:
	MOVD R0, R7
	MOVD R4, R8
	MOVD R6, R9
	LOAD_LEVELS

block:
	VLD1.P 64(R9), V0_3
	VLD1.P 64(R9), V4_7
	VLD1.P 64(R9), V8_11
	VLD1.P 64(R9), V12_15
	ADD_BLOCK
	SUB    $1, R8
	CBNZ   R8, block
	STORE_LEVELS
	ADD    $16, R0
	ADD    $1024, R6
	SUB    $1, R15
	CBNZ   R15, quarter
	RET

// foldNEON turns the counts of products into those of codes in place, and then sums them from the last bin down.
TEXT ·foldNEON(SB), NOSPLIT, $0-40
	MOVD  sums+0(FP), R0
	MOVD  counters+8(FP), R1
	MOVD  factors+16(FP), R2
	MOVD  groups+24(FP), R3
	MOVD  bins+32(FP), R4
	FMOVQ (R2), F30              // V30 is keep, and V31 is unit.
	FMOVQ 64(R2), F31
	MOVD  $const_counterBytes, R5

group:
	MOVD $1, R6                  // R6 is a plane's bit, and R7 a code that has it.

plane:
	ADD $1, R6, R7
	ORR R6, R7

code:
	MADD R5, R1, R7, R8
	MSUB R5, R8, R6, R9
	VLD1 (R8), V4_7
	VLD1 (R9), V0_3
	VSUB V4.S4, V0.S4, V0.S4
	VSUB V5.S4, V1.S4, V1.S4
	VSUB V6.S4, V2.S4, V2.S4
	VSUB V7.S4, V3.S4, V3.S4
	VST1 V0_3, (R9)
	ADD  $1, R7
	ORR  R6, R7
	CMP  R4, R7
	BLT  code
	LSL  $1, R6
	CMP  R4, R6
	BLT  plane
	CLEAR(V8)                    // V8 to V11 are the count after bin R7.
	CLEAR(V9)
	CLEAR(V10)
	CLEAR(V11)
	SUB  $1, R4, R7

bin:
	MADD R5, R1, R7, R8
	SUB  $1, R7
	VLD1 (R8), V0_3
	VADD V0.S4, V8.S4, V8.S4
	VADD V1.S4, V9.S4, V9.S4
	VADD V2.S4, V10.S4, V10.S4
	VADD V3.S4, V11.S4, V11.S4
	SCVTF(8, 0)
	SCVTF(9, 1)
	SCVTF(10, 2)
	SCVTF(11, 3)
	AND  $-const_Bins, R7, R9    // Each earlier part has the bins of both classes.
	ADD  R7, R9
	ADD  R9<<6, R0, R9
	VLD1 (R9), V4_7
	EACH_BY(FMUL, 31, 0, 0)
	EACH_BY(FMUL, 30, 4, 4)
	EACH(FADD, 0, 4, 4)
	VST1 V4_7, (R9)
	CBNZ R7, bin
	ADD  R4<<7, R0
	ADD  $64, R1
	SUB  $1, R3
	CBNZ R3, group
	RET
