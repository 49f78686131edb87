// Fills of the instruction TLB that no fetch waits for: calls that run on into the next page,
// against calls straight to it.

// The real side enters one more page in each call, and does so in a straight line, which a
// prefetcher can foresee. Lines at the same place in each page cannot all stay in L1I.
//@ events L1I_TLB_FILL
//@ expect 0.8
//@ does call_mispredict=0.9..1 icache_miss=? else=0
//@ does real itlb_miss=0.6..1 itlb_prefetch=0.6..1
//@ does fake itlb_miss=0.6..1
//@ support
    // Each function has two entries, 64 bytes apart. The first runs over into the next page.
    .space PAGE - 64
functions:
    .rept 512
    .rept 16
    nop
    .endr
    ret
    .space 2 * PAGE - 64 - 4
    .endr
//@ setup
    adrp  x0, functions
    add   x0, x0, :lo12:functions
    mov   x1, #512
    mov   x3, #2 * PAGE
//@ setup fake
    add   x0, x0, #64
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    umulh x2, x27, x1
    madd  x2, x2, x3, x0
    blr   x2
