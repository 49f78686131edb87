// The size of the L1 data cache, in bytes: a shuffled chain over N bytes starts to miss.
// Links are offsets rather than pointers, which Firestorm would prefetch.
//@ param N=64KiB 8KiB:1MiB:x1.4
//@ memory N chain 64
//@ events L1D_CACHE_MISS_LD_NONSPEC
//@ real
    ldr  x26, [x28, x26]
