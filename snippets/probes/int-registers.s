// The integer registers that are free for renaming.
// Henry Wong's method: a second chain overlaps with a slow first one only while the N fillers
// between them fit.
// The chains are square roots, which take no integer register.
//@ param N=16 16:900:x1.3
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
    add  x0, x1, x2
    .endr
    .rept 12
    fsqrt d1, d1
    .endr
    isb
