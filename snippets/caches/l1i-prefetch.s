// Lines of code that are prefetched: a run through 16 lines somewhere in 1 MiB, against 16 in 8 KiB.

// The call's first line is a demand miss. The others follow it, so the prefetcher can fetch them.
//@ does call_mispredict=0.7..1 else=0
//@ does real icache_miss=0.5..4 icache_prefetch=8..16
//@ support
functions:
    .rept 1024
    .fill 255, 4, 0xd503201f    // nops, which assemble far quicker as words
    ret
    .endr
//@ setup
    adrp  x0, functions
    add   x0, x0, :lo12:functions
//@ setup real
    mov   x1, #1023 * 1024
//@ setup fake
    mov   x1, #7 * 1024
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    and   x2, x27, x1
    add   x2, x0, x2
    blr   x2
