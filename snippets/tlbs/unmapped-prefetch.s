// Misses of the data TLB that fill nothing: prefetches of an unmapped page, against a mapped one.
//@ events L1D_TLB_MISS_NONSPEC
//@ does else=0
//@ does real prefetch_tlb_miss=1
//@ setup real
    sub   x1, x28, #64
//@ setup fake
    mov   x1, x28
//@ both
    prfm  pldl1keep, [x1]
