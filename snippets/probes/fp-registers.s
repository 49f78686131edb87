// The floating-point and vector registers that are free for renaming.
// Henry Wong's method: a second chain overlaps with a slow first one only while the N fillers
// between them fit.
// The chains are integer ones, which take no such register. The second multiplies,
// so that the two do not compete for the divider.
//@ param N=16 16:900:x1.3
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
    .rept N
    fadd d0, d1, d2
    .endr
    .rept 24
    mul  x1, x1, x1
    .endr
    isb
