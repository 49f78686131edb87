// Fetches that miss the instruction TLB: calls into 512 pages at random, against calls into 32.

// The stride puts each function in another cache set, so that all stay in L1I. Both sides
// mispredict alike.
//@ events L1I_TLB_MISS_DEMAND,L1I_TLB_FILL
//@ expect 0.65
//@ does call_mispredict=0.9..1 else=0
//@ does real itlb_miss=0.5..0.8
//@ support
functions:
    .rept 512
    ret
    .space PAGE + 64 - 4
    .endr
//@ setup
    adrp  x0, functions
    add   x0, x0, :lo12:functions
    mov   x3, #PAGE
    add   x3, x3, #64
//@ setup real
    mov   x1, #512
//@ setup fake
    mov   x1, #32
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    umulh x2, x27, x1
    madd  x2, x2, x3, x0
    blr   x2
