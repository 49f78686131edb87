// The floating-point and vector uops that can wait for an input.
// N of them wait for CHAIN divisions. A second chain overlaps with the first only while the mapper
// finds a place for them all. It is long, so that the time in which they drain does not hide it.
//@ param N=16 6:500:x1.3
//@ param CHAIN=48
//@ unroll 1
//@ iterations 16
//@ setup
    mov  x0, #1
    mov  x1, #1
//@ real
    .rept CHAIN
    udiv x0, x0, x0
    .endr
    fmov d1, x0
    .rept N
    fadd d0, d1, d2
    .endr
    .rept 100
    mul  x1, x1, x1
    .endr
    isb
