//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// These put the edge at each lane's node in V9. All four bytes of a lane hold its node, and the lowest two bits of the
// bytes of V8 stay 0, 1, 2 and 3. The nodes of the fifth and the sixth level are numbered from zero.
#define EDGE_1_TO_4(node) \
	VSLI $2, node.B16, V8.B16; \
	VTBL V8.B16, [V16.B16, V17.B16, V18.B16, V19.B16], V9.B16

#define EDGE_5(node) \
	VAND V11.B16, node.B16, node.B16; \
	VSLI $2, node.B16, V8.B16;        \
	VTBL V8.B16, [V20.B16, V21.B16, V22.B16, V23.B16], V9.B16

#define EDGE_6(node) \
	VSLI $2, node.B16, V8.B16;                                 \
	VTBL V8.B16, [V24.B16, V25.B16, V26.B16, V27.B16], V9.B16; \
	VEOR V12.B16, V8.B16, V8.B16;                              \
	VTBX V8.B16, [V28.B16, V29.B16, V30.B16, V31.B16], V9.B16

#define DESCEND(EDGE, values, node) \
	EDGE(node);                        \
	FCMGE(9, values, 9);               \
	VADD node.B16, node.B16, node.B16; \
	VSUB V9.B16, node.B16, node.B16

#define LEVEL(EDGE) DESCEND(EDGE, 0, V4); DESCEND(EDGE, 1, V5); DESCEND(EDGE, 2, V6); DESCEND(EDGE, 3, V7)

// encodeNEON keeps the tree in V16 to V31. It searches for 16 values at a time, which fill half of each word.
TEXT ·encodeNEON(SB), NOSPLIT, $0-48
	MOVD   words+0(FP), R0
	MOVD   stride+8(FP), R1
	MOVD   values+16(FP), R2
	MOVD   blocks+24(FP), R3
	MOVD   tree+32(FP), R4
	MOVD   planes+40(FP), R5
	LSL    $1, R3                  // R3 counts halves of blocks.
	MOVW   $0x03020100, R6
	VDUP   R6, V8.S4
	MOVD   $0x8040201008040201, R6
	VDUP   R6, V10.D2
	VMOVI  $15, V11.B16
	VMOVI  $64, V12.B16
	VMOVI  $1, V13.B16
	VLD1.P 64(R4), [V16.S4, V17.S4, V18.S4, V19.S4]
	CMP    $5, R5
	BLT    half
	VLD1.P 64(R4), [V20.S4, V21.S4, V22.S4, V23.S4]
	BEQ    half
	VLD1.P 64(R4), [V24.S4, V25.S4, V26.S4, V27.S4]
	VLD1   (R4), [V28.S4, V29.S4, V30.S4, V31.S4]

half:
	VLD1.P 64(R2), V0_3
	VMOVI  $1, V4.B16
	VMOVI  $1, V5.B16
	VMOVI  $1, V6.B16
	VMOVI  $1, V7.B16
	MOVD   $4, R6

level:
	LEVEL(EDGE_1_TO_4)
	SUB  $1, R6
	CBNZ R6, level
	CMP  $5, R5
	BLT  found
	LEVEL(EDGE_5)
	BEQ  found
	LEVEL(EDGE_6)

found:
	VUZP1 V5.H8, V4.H8, V4.H8
	VUZP1 V7.H8, V6.H8, V6.H8
	VUZP1 V6.B16, V4.B16, V4.B16   // V4 has a code in each byte.
	MOVD  R5, R6
	MOVD  R0, R7

plane:
	VCMTST V13.B16, V4.B16, V0.B16
	VUSHR  $1, V4.B16, V4.B16
	VAND   V10.B16, V0.B16, V0.B16
	VADDP  V0.B16, V0.B16, V0.B16
	VADDP  V0.B16, V0.B16, V0.B16
	VADDP  V0.B16, V0.B16, V0.B16
	VST1   V0.H[0], (R7)
	ADD    R1, R7
	SUB    $1, R6
	CBNZ   R6, plane
	ADD    $2, R0
	SUB    $1, R3
	TBNZ   $0, R3, half
	SUB    $2, R7, R0
	CBNZ   R3, half
	RET

// transposeNEON swaps squares of 16, 8, 4, 2 and 1 bits, as its twin does.
TEXT ·transposeNEON(SB), NOSPLIT, $0-16
	MOVD rows+0(FP), R0
	MOVD stride+8(FP), R1
	MOVD $16, R2                   // R2 is the shift, and R3 the mask.
	MOVD $0xffff, R3

shift:
	NEG  R2, R4
	MVN  R3, R5
	VDUP R2, V28.S4
	VDUP R4, V29.S4
	VDUP R3, V30.S4
	VDUP R5, V31.S4
	MOVD R2, R4                    // R4 is the later row of a pair.

pair:
	MADD R1, R0, R4, R6
	MSUB R1, R6, R2, R5
	VLD1 (R5), V0_3
	VLD1 (R6), V4_7
	EACH_BY(USHL, 29, 0, 8)
	EACH_BY(USHL, 28, 4, 12)
	EACH_BY(BIF, 30, 12, 0)
	EACH_BY(BIF, 31, 8, 4)
	VST1 V0_3, (R5)
	VST1 V4_7, (R6)
	ADD  $1, R4
	ORR  R2, R4
	TBZ  $5, R4, pair
	LSR  $1, R2
	LSL  R2, R3, R4
	EOR  R4, R3
	CBNZ R2, shift
	RET
