// A little of everything, to find the ids of a 16-bit selector that count anything.

// The real side runs once for each id, so it is short, and only has to raise one event of each unit
// above zero. The fake side adds what takes longer to provoke, and runs only for the ids that share
// a high byte with one that counted.
//@ unroll 1
//@ iterations 3
//@ memory 64MiB
    .macro random
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    .endm

    // Misses in every cache and TLB. What is stored is zero, as all the memory is.
    .macro misses
    random
    ubfx  x6, x27, #8, #9
    madd  x6, x6, x1, x0
    blr   x6
    ubfx  x6, x27, #17, #23
    ldr   x7, [x28, x6, lsl #3]
    ubfx  x6, x27, #40, #23
    str   xzr, [x28, x6, lsl #3]
    .endm

    .macro common
    misses
    // Mispredicts of the other kinds.
    tst   x27, #1
    b.eq  1f
    csel  x6, x6, x7, ne
1:  tbz   x27, #1, 2f
    nop
2:  blr   x5
    nop
    // A load that passes a store to its address. The division keeps that address late even on a
    // core that predicts x7.
    udiv  x7, x7, x1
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
    .endm

    // Enough copies of an instruction to fill whatever they wait in, behind a load that misses.
    .macro fill turns, instruction:vararg
    random
    ubfx  x6, x27, #17, #23
    ldr   x7, [x28, x6, lsl #3]
    fmov  d2, x7
    mov   x9, #\turns
1:  .rept 16
    \instruction
    .endr
    subs  x9, x9, #1
    b.ne  1b
    .endm
//@ support
    // All are in the same set or two of L1I, so nearly every call misses it.
functions:
    .rept 512
    ret
    .space PAGE - 4
    .endr
detour:
    add   x30, x30, #4
    ret
//@ setup
    adrp  x0, functions
    add   x0, x0, :lo12:functions
    mov   x1, #PAGE
    add   x3, x28, x1
    add   x4, x28, #128
    adrp  x5, detour
    add   x5, x5, :lo12:detour
//@ real
    common
//@ fake
    common
    // The rest runs in the first turn alone.
    cbnz  x11, 5f
    mov   x11, #1
    // More misses, for those that go further than most, and an indirect jump to a random place.
    mov   x10, #32
3:  misses
    // A load at the start of a page competes with the functions for L2.
    and   x6, x27, #(64 << 20) - PAGE
    ldr   x8, [x28, x6]
    adr   x6, 4f
    and   x8, x27, #4
    add   x6, x6, x8
    br    x6
4:  nop
    subs  x10, x10, #1
    b.ne  3b
    // Loads with a stride and a run of stores, in a random page, and a prefetch of another.
    and   x6, x27, #(64 << 20) - PAGE
    add   x6, x28, x6
    .rept 8
    ldr   x8, [x6], #128
    .endr
    .rept 48
    stp   xzr, xzr, [x6], #16
    .endr
    ubfx  x6, x27, #30, #23
    prfm  pldl1keep, [x28, x6, lsl #3]
    // Each scheduler full, and then the registers.
    fill  16, add x7, x7, x7
    fill  20, fadd d2, d2, d2
    fill  5, ldr x8, [x28, x7]
    fill  28, add x8, x1, #1
    // More loads that pass a store than the core can learn to hold back.
    .rept 200
    udiv  x7, x8, x8
    lsr   x7, x7, #1
    str   x9, [x4, x7]
    ldr   x8, [x4]
    add   x9, x8, #1
    .endr
    str   xzr, [x4]
    // The rarer instructions.
    ld4   {v4.16b-v7.16b}, [x4]
    swp   xzr, x8, [x4]
    swp   xzr, x8, [x4]
    clrex
    stxr  w8, xzr, [x4]
    dsb   ish
    csdb
5:
