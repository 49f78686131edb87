// Stores that miss L1D: to random lines of 2 MiB, against random lines of 512 bytes.

// The fake must stay in a small buffer: on Firestorm even sequential stores count as misses.
//@ events L1D_CACHE_MISS_ST_NONSPEC,L1D_CACHE_MISS_ST
//@ memory 2MiB
//@ expect 0.95
//@ does else=0
//@ does real store_miss=0.85..1 writeback=0.8..1
//@ setup real
    mov   x1, #(2 << 20) - 64
//@ setup fake
    mov   x1, #512 - 64
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    and   x2, x27, x1
    str   x0, [x28, x2]
