// The floating-point and vector uops that can wait for an input.
// N of them wait for CHAIN divisions. A second chain overlaps with the first only while the mapper
// finds a place for them all. It is long, so that the time in which they drain does not hide it.
// The knee includes the queue in front of the scheduler: on Firestorm 156 wait, of which 144 can issue.
//
// What could defeat it:
// - Each pipe has its own part of the scheduler, so a filler that few pipes can run finds far less
//   room. Every SIMD pipe runs this one.
// - The chains could take entries. Both are integer ones, and the move between the files is a load.
// - The fillers could run out of registers first. Then the knee is that of fp-registers, and a model
//   takes it only as a bound.
// - The first chain could end before the scheduler is full. Then a longer CHAIN moves the knee.
//@ param N=16 6:500:x1.3
//@ param CHAIN=48
//@ unroll 1
//@ iterations 16
//@ setup
    mov  x0, #1
    mov  x1, #1
//@ real
    .rept CHAIN
    udiv x0, x0, x0
    .endr
    fmov d1, x0
    .rept N
    fadd d0, d1, d2
    .endr
    .rept 100
    mul  x1, x1, x1
    .endr
    isb
