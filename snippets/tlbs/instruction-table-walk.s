// Table walks for instructions: calls into pages that have left the second-level TLB, against calls
// into pages that are in it.

// Code and data share that TLB, so the set-up empties it with loads from 3584 other pages, or fills
// it with loads from the functions' own. That lasts for one call to each function, hence the one
// turn of the loop. There are too many functions for the instruction TLB on both sides.
//@ events MMU_TABLE_WALK_INSTRUCTION,L2_TLB_MISS_INSTRUCTION
//@ memory 3584*(PAGE+64)
//@ unroll 320
//@ iterations 1
//@ does itlb_miss=0.4..1 icache_miss=? l2_miss=? call_mispredict=? else=0
//@ does real l2_itlb_miss=0.4..1
//@ does fake l2_itlb_miss=0..0.15
//@ support
functions:
    .rept 320
    ret
    .space PAGE + 64 - 4
    .endr
touch_pages:
    ldr   w4, [x1, x2]
    subs  x2, x2, x3
    b.pl  touch_pages
    ret
//@ setup
    adrp  x0, functions
    add   x0, x0, :lo12:functions
    mov   x3, #PAGE
    add   x3, x3, #64
//@ setup real
    mov   x1, x28
    mov   x2, #3584 - 1
    mul   x2, x2, x3
    bl    touch_pages
//@ setup fake
    mov   x1, x0
    mov   x2, #320 - 1
    mul   x2, x2, x3
    bl    touch_pages
//@ both
    blr   x0
    add   x0, x0, x3
