// Loads that miss L1D: from random lines of 2 MiB, against random lines of 512 bytes.

// 2 MiB is far more than L1D holds, yet within reach of L2 and the data TLB. Loads miss at
// 1 - capacity / footprint.
//@ events L1D_CACHE_MISS_LD_NONSPEC,L1D_CACHE_MISS_LD
//@ memory 2MiB
//@ expect 0.95
//@ does else=0
//@ does real load_miss=0.85..1
//@ setup real
    mov   x1, #(2 << 20) - 64
//@ setup fake
    mov   x1, #512 - 64
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    and   x2, x27, x1
    ldr   x0, [x28, x2]
