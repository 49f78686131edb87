// The size of the L1 instruction cache, in bytes: calls to random lines of N bytes start to miss.
// Straight-line code would be prefetched however long it is.
//@ param N=64KiB 32KiB:512KiB:x1.4
//@ unroll 1
//@ events L1I_CACHE_MISS_DEMAND
//@ setup
    adrp x1, lines
    add  x1, x1, :lo12:lines
    ldr  x2, =N / 64
    ldr  x3, =6364136223846793005       // Knuth's multiplier
    // Random calls alone would take long to bring in the last few lines.
    mov  x4, x2
1:  sub  x4, x4, #1
    add  x0, x1, x4, lsl #6
    blr  x0
    cbnz x4, 1b
//@ real
    madd  x27, x27, x3, x3
    umulh x0, x27, x2
    add   x0, x1, x0, lsl #6
    blr   x0
//@ support
lines:
    .rept N / 64
    ret
    .skip 60
    .endr
