// The size of the reorder buffer, in nops.
// Henry Wong's method: a second chain overlaps with a slow first one only while the N fillers
// between them fit.
// The second chain is short, so by then little of the first is left in the buffer.
//@ param N=16 128:6000:x1.3
//@ param CHAIN=40
//@ unroll 1
//@ iterations 16
//@ setup
    fmov d0, #1.0
    fmov d1, #1.0
//@ real
    .rept CHAIN
    fsqrt d0, d0
    .endr
    .rept N
    nop
    .endr
    .rept 8
    fsqrt d1, d1
    .endr
    isb
