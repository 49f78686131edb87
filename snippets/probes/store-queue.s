// The stores that can be in flight or waiting: the store queue plus the load/store scheduler.
// An entry of the queue is freed before its store retires, so only an older access that is still
// incomplete can hold it. Here that is a load whose address waits for CHAIN square roots. A second
// load starts a chain of multiplications, which overlaps with the roots only if that load can issue.
// Stores that find the queue full wait in the scheduler, and the load passes them until that is
// full too. On Firestorm the published sizes of the two are 60 and 48.
//@ param N=16 4:300:x1.3
//@ param CHAIN=40
//@ unroll 1
//@ iterations 16
//@ memory 16KiB random
//@ setup
    fmov   d0, #1.0
//@ real
    // Addresses and values vary, so that M2 and later cannot predict either load.
    eor    x27, x27, x27, lsl #7
    eor    x27, x27, x27, lsr #9
    and    x2, x27, #8192 - 8
    .rept CHAIN
    fsqrt  d0, d0
    .endr
    fcvtzs x1, d0
    add    x1, x2, x1, lsl #3
    ldr    x1, [x28, x1]        // the blocker
    .rept N - 1
    stur   x0, [sp, #-16]
    .endr
    ldr    x3, [x28, x2]
    .rept 40
    mul    x3, x3, x3
    .endr
    isb
