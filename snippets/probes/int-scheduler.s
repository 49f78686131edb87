// The integer uops that can wait for an input.
// N of them wait for CHAIN square roots. A second chain overlaps with the first only while the
// mapper finds a place for them all.
//@ param N=16 6:500:x1.3
//@ param CHAIN=40
//@ unroll 1
//@ iterations 16
//@ setup
    fmov   d0, #1.0
    fmov   d1, #1.0
//@ real
    .rept CHAIN
    fsqrt  d0, d0
    .endr
    fcvtzs x1, d0
    .rept N - 1
    add    x0, x1, x2
    .endr
    .rept 12
    fsqrt  d1, d1
    .endr
    isb
