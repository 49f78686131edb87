// The entries of the load/store scheduler.
// N - 1 loads wait for an address that comes from CHAIN square roots. The Nth starts a chain of
// multiplications, which overlaps with the roots only if that load gets an entry and can pass them.
// So the knee leaves out the queue in front of the scheduler, from which nothing issues: on
// Firestorm 48 can issue, and 58 wait.
//
// What could defeat it:
// - M2 and later predict a load's address or value, and then it does not wait. Both are random.
// - Stores find less room, and a load may be held behind one. The fillers are loads.
// - The load queue could fill first. Then the knee is that of load-queue, and a model takes it only
//   as a bound.
// - The first chain could end before the scheduler is full. Then a longer CHAIN moves the knee.
//@ param N=16 3:200:x1.3
//@ param CHAIN=40
//@ unroll 1
//@ iterations 16
//@ memory 16KiB random
//@ setup
    fmov   d0, #1.0
//@ real
    eor    x27, x27, x27, lsl #7
    eor    x27, x27, x27, lsr #9
    and    x2, x27, #8192 - 8
    .rept CHAIN
    fsqrt  d0, d0
    .endr
    fcvtzs x1, d0
    add    x1, x2, x1, lsl #3
    .rept N - 1
    ldr    x0, [x28, x1]
    .endr
    ldr    x3, [x28, x2]
    .rept 40
    mul    x3, x3, x3
    .endr
    isb
