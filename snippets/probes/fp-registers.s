// The floating-point and vector registers that are free for renaming.
// Henry Wong's method: a second chain hides behind a blocking one only while the N fillers between
// them fit. The chains are integer divisions, which take no such register.
//@ param N=16 16:900:x1.3
//@ param CHAIN=48
//@ unroll 1
//@ iterations 16
//@ setup
    mov  x0, #-1
    mov  x1, #-1
    mov  x2, #1
//@ real
    .rept CHAIN
    udiv x0, x0, x2
    .endr
    .rept N
    fadd d0, d1, d2
    .endr
    .rept 10
    udiv x1, x1, x2
    .endr
    isb
