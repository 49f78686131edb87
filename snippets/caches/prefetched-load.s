// Lines that the core prefetches: loads that step through 2 MiB, against 512 bytes.

// A prefetch is a miss that never retires, and one that no instruction asked for. The multiply
// slows the loads down, so that the prefetcher stays ahead of them.
//@ events L1D_CACHE_MISS_LD
//@ memory 2MiB
//@ expect 0.95
//@ does else=0
//@ does real stream_load=1 load_miss=0..0.2
//@ setup
    mov   x3, #1
    and   x2, x27, #-64
//@ setup real
    mov   x1, #(2 << 20) - 64
//@ setup fake
    mov   x1, #512 - 64
//@ both
    add   x2, x2, #64
    mul   x2, x2, x3
    and   x2, x2, x1
    ldr   x0, [x28, x2]
