// The taken branches that the predictor remembers: a branch that repeats a coin flip of N taken
// branches ago starts to be mispredicted.
// The flip picks one of two targets for an indirect jump. N counts that jump and every taken branch
// up to the test, so the knee is the whole history. Readings that count only the fillers are lower.
//
// What could defeat it:
// - Apple's cores forget each higher bit of a target one branch sooner, and the address of a branch
//   sooner still. So the two paths differ only in bit 2 of one target.
// - A fixed sequence would be learnt. The coin is a xorshift generator, seeded afresh in each run.
// - Earlier flips would multiply the histories to be learnt. More fillers follow the test, so that
//   every repetition has 200 taken branches, and the time does not depend on N either.
// - A core might not count a branch to the next instruction as taken. Each filler skips a word.
// - Half a mispredict is small beside 200 cycles, if there are only cycles to go by. The test waits
//   for some divisions, which cost time only when it is mispredicted.
//@ param N=32 12:196:x1.3
//@ unroll 1
//@ iterations 512
//@ events BRANCH_COND_MISPRED_NONSPEC
//@ expect 0.5
    .macro taken count
    .rept \count
    b    . + 8
    nop
    .endr
    .endm
//@ setup
    mov  x3, #1
//@ real
    eor  x27, x27, x27, lsl #7
    eor  x27, x27, x27, lsr #9
    and  x0, x27, #4
    adr  x1, 1f
    add  x1, x1, x0
    br   x1
    .balign 8
1:  nop
    taken (N-1)
    .rept 8
    udiv x0, x0, x3
    .endr
    cbz  x0, 2f                 // the test
    nop
2:  taken (200-N)
