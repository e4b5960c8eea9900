// These are the vector instructions that Go's assembler lacks or, for BIF, cannot take by number. Their operands are
// the numbers of registers, in Go's order: FSUB(m, n, d) sets Vd to Vn - Vm. Lanes have 32 bits, or 16 with _8H.

#define ENCODE(opcode, m, n, d) WORD $(opcode | (m)<<16 | (n)<<5 | (d))

#define ABS(n, d)       ENCODE(0x4ea0b800, 0, n, d)
#define BIF(m, n, d)    ENCODE(0x6ee01c00, m, n, d)
#define CMLT_ZERO(n, d) ENCODE(0x4ea0a800, 0, n, d)
#define FADD(m, n, d)   ENCODE(0x4e20d400, m, n, d)
#define FCMGE(m, n, d)  ENCODE(0x6e20e400, m, n, d)
#define FCMGT(m, n, d)  ENCODE(0x6ea0e400, m, n, d)
#define FCVTZU(n, d)    ENCODE(0x6ea1b800, 0, n, d)
#define FDIV(m, n, d)   ENCODE(0x6e20fc00, m, n, d)
#define FMAX(m, n, d)   ENCODE(0x4e20f400, m, n, d)
#define FMIN(m, n, d)   ENCODE(0x4ea0f400, m, n, d)
#define FMUL(m, n, d)   ENCODE(0x6e20dc00, m, n, d)
#define FSQRT(n, d)     ENCODE(0x6ea1f800, 0, n, d)
#define FSUB(m, n, d)   ENCODE(0x4ea0d400, m, n, d)
#define MLA(m, n, d)    ENCODE(0x4ea09400, m, n, d)
#define MLA_8H(m, n, d) ENCODE(0x4e609400, m, n, d)
#define SCVTF(n, d)     ENCODE(0x4e21d800, 0, n, d)
#define USHL(m, n, d)   ENCODE(0x6ea04400, m, n, d)

// A Vector fills four registers, which are called its quarters.
#define V0_3 [V0.S4, V1.S4, V2.S4, V3.S4]
#define V4_7 [V4.S4, V5.S4, V6.S4, V7.S4]
#define V8_11 [V8.S4, V9.S4, V10.S4, V11.S4]
#define V12_15 [V12.S4, V13.S4, V14.S4, V15.S4]

// EACH applies an instruction to four registers from each operand on. EACH_BY keeps the first operand fixed.
#define EACH(OP, m, n, d) OP(m, n, d); OP(m+1, n+1, d+1); OP(m+2, n+2, d+2); OP(m+3, n+3, d+3)
#define EACH_BY(OP, m, n, d) OP(m, n, d); OP(m, n+1, d+1); OP(m, n+2, d+2); OP(m, n+3, d+3)

#define CLEAR(v) VEOR v.B16, v.B16, v.B16
