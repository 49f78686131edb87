// Loads that miss L1D: a shuffled chain through 2 MiB, against a link that leads to itself.

// 2 MiB is far more than L1D holds, yet within reach of L2 and the data TLB. Loads miss at
// 1 - capacity / footprint. The chain holds offsets, because the core prefetches pointers.
//@ events L1D_CACHE_MISS_LD_NONSPEC,L1D_CACHE_MISS_LD
//@ memory 2MiB chain 64
//@ expect 0.95
//@ setup fake
    mov   x26, #8
    str   x26, [x28, x26]
//@ both
    ldr   x26, [x28, x26]
