// The stores that can be in flight.
// Henry Wong's method: a second chain hides behind a blocking one only while the N fillers between
// them fit. The chains are square roots, which need no memory.
//@ param N=16 4:200:x1.3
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
    str  x0, [x28]
    .endr
    .rept 12
    fsqrt d1, d1
    .endr
    isb
