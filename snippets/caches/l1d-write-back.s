// Write-backs from L1D: load misses that evict dirty lines, against ones that evict clean lines.

// Both sides load a random line. The real side then stores to it, the fake to one fixed line.
//@ events L1D_CACHE_WRITEBACK
//@ memory 2MiB
//@ expect 0.95
//@ does load_miss=0.85..1 store_miss=0..1 else=0
//@ does real writeback=0.8..1
//@ setup real
    mov   x1, #-1
//@ setup fake
    mov   x1, #0
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    and   x2, x27, #(2 << 20) - 64
    ldr   x0, [x28, x2]
    and   x2, x2, x1
    str   x0, [x28, x2]
