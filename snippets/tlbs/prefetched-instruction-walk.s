// Table walks that no fetch waits for: calls that run on into the next page, against calls straight
// to it.

// As in instruction-table-walk, the set-up empties the second-level TLB with loads, which lasts for
// one call to each function. The real side walks once more in each call, for a page that a
// prefetcher can foresee.
//@ events MMU_TABLE_WALK_INSTRUCTION
//@ memory 3584*(PAGE+64)
//@ unroll 320
//@ iterations 1
//@ does icache_miss=? l2_miss=? call_mispredict=? else=0
//@ does real itlb_miss=0.7..1 itlb_prefetch=0.7..1 l2_itlb_miss=0.7..1 extra_iwalk=0.7..1
//@ does fake itlb_miss=0.4..1 l2_itlb_miss=0.4..1
//@ support
    // Each function has two entries, 64 bytes apart. The first runs over into the next page.
    .space PAGE - 64
functions:
    .rept 320
    .rept 16
    nop
    .endr
    ret
    .space 2 * PAGE - 64 - 4
    .endr
//@ setup
    adrp  x0, functions
    add   x0, x0, :lo12:functions
    mov   x3, #PAGE
    add   x3, x3, #64
    mov   x2, #3584 - 1
    mul   x2, x2, x3
1:  ldr   w4, [x28, x2]
    subs  x2, x2, x3
    b.pl  1b
    mov   x3, #2 * PAGE
//@ setup fake
    add   x0, x0, #64
//@ both
    blr   x0
    add   x0, x0, x3
