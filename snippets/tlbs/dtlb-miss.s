// Loads that miss the data TLB: a chain through 640 pages, against a link that leads to itself.

// The stride puts each link in another cache set, so that all stay in L1D. The pages fit the
// second-level TLB.
//@ events L1D_TLB_MISS_NONSPEC,L1D_TLB_MISS,L1D_TLB_FILL
//@ memory 640*(PAGE+64) chain PAGE+64
//@ setup fake
    mov   x26, #8
    str   x26, [x28, x26]
//@ both
    ldr   x26, [x28, x26]
