// Stores that miss the data TLB: to 640 pages at random, against 8.

// The stride puts each page's line in another cache set, so that all stay in L1D. This separates
// the misses of the TLB from the replays of loads that follow them.
//@ events L1D_TLB_MISS_NONSPEC,L1D_TLB_FILL
//@ memory 640*(PAGE+64)
//@ expect 0.75
//@ does else=0
//@ does real dtlb_miss=0.6..0.9 l2_tlb_miss=0..0.15
//@ setup
    mov   x3, #PAGE
    add   x3, x3, #64
//@ setup real
    mov   x1, #640
//@ setup fake
    mov   x1, #8
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    umulh x2, x27, x1
    mul   x2, x2, x3
    str   x0, [x28, x2]
