// The size of the L2 cache, in bytes: a shuffled chain over N bytes starts to wait for memory.
// Apple names no event for L2 misses, so this watches cycles. The chain outgrows the data TLB first.
// Each step has CHAIN divisions by 1, so that the few cycles of a TLB miss do not show as a knee.
//@ param N=2MiB 1MiB:36MiB:x1.5
//@ param CHAIN=12
//@ memory N chain 128
//@ unroll 4
//@ setup
    fmov d1, #1.0
//@ real
    ldr  x26, [x28, x26]
    fmov d0, x26
    .rept CHAIN
    fdiv d0, d0, d1
    .endr
    fmov x26, d0
