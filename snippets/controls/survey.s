// A little of everything, to find the ids of a 16-bit selector that count anything.

// It runs once for each id, so it is short, and only has to raise each event above zero.
//@ unroll 1
//@ iterations 3
//@ memory 64MiB
//@ support
functions:
    .rept 512
    ret
    .space PAGE + 64 - 4
    .endr
detour:
    add   x30, x30, #4
    ret
//@ setup
    adrp  x0, functions
    add   x0, x0, :lo12:functions
    mov   x1, #PAGE
    add   x2, x1, #64
    add   x3, x28, x1
    add   x4, x28, #128
    adrp  x5, detour
    add   x5, x5, :lo12:detour
//@ real
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    // Mispredicts of each kind, and fetches from far away.
    tst   x27, #1
    b.eq  1f
    csel  x6, x6, x7, ne
1:  tbz   x27, #1, 2f
    nop
2:  ubfx  x6, x27, #8, #9
    madd  x6, x6, x2, x0
    blr   x6
    blr   x5
    nop
    // Misses in every cache and TLB. What is stored is zero, as all the memory is.
    ubfx  x6, x27, #17, #23
    ldr   x7, [x28, x6, lsl #3]
    ubfx  x6, x27, #40, #23
    str   xzr, [x28, x6, lsl #3]
    // A load that passes a store to its address.
    str   xzr, [x28, x7]
    ldr   x8, [x28]
    // Accesses across a line and a page, non-temporal ones and vector ones.
    ldur  x8, [x3, #-4]
    ldnp  x8, x9, [x4]
    stnp  xzr, xzr, [x4, #128]
    ldr   q0, [x4]
    str   q0, [x4]
    fadd  v1.2d, v0.2d, v0.2d
    // An atomic that succeeds and one that fails, a barrier and a flush.
    mov   x8, #0
    cas   x8, xzr, [x4]
    mov   x8, #1
    cas   x8, xzr, [x4]
    dmb   ish
    isb
