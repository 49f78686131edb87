// The integer uops that can wait for an input.
// N of them wait for CHAIN square roots. A second chain overlaps with the first only while the
// mapper finds a place for them all.
// The knee includes the queue in front of the scheduler: on Firestorm 158 wait, of which 134 can issue.
//
// What could defeat it:
// - Each pipe has its own part of the scheduler, so a filler that few pipes can run finds far less
//   room. Every integer pipe runs this one, and the mapper cannot remove it.
// - The chains could take entries. Both run in the SIMD unit.
// - The fillers could run out of registers first. Then the knee is that of int-registers, and a model
//   takes it only as a bound.
// - The first chain could end before the scheduler is full. Then a longer CHAIN moves the knee.
//@ param N=16 6:500:x1.3
//@ param CHAIN=40
//@ unroll 1
//@ iterations 16
//@ setup
    fmov   d0, #1.0
    fmov   d1, #1.0
//@ real
    .rept CHAIN
    fsqrt  d0, d0
    .endr
    fcvtzs x1, d0
    .rept N - 1
    add    x0, x1, x2
    .endr
    .rept 12
    fsqrt  d1, d1
    .endr
    isb
