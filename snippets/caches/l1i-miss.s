// Fetches that miss L1I: calls to random lines of 512 KiB of code, against random lines of 4 KiB.

// Straight-line code would be prefetched, however long. Both sides mispredict alike.
//@ events L1I_CACHE_MISS_DEMAND
//@ does call_mispredict=0.9..1 else=0
//@ does real icache_miss=0.5..1
//@ support
functions:
    .rept 8192
    ret
    .space 64 - 4
    .endr
//@ setup
    adrp  x0, functions
    add   x0, x0, :lo12:functions
//@ setup real
    mov   x1, #8191 * 64
//@ setup fake
    mov   x1, #63 * 64
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    and   x2, x27, x1
    add   x2, x0, x2
    blr   x2
