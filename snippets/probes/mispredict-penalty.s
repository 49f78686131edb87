// The cycles that a mispredicted branch costs: how the time of a chain grows with N mispredicts.
// Of eight branches that test the chain, 2N are coin flips, and any predictor misses half of those.
//
// The penalty runs from the branch's result until the right path is mapped. A loop of coin flips
// loses more for each, about 18 cycles on M1, because the condition must then be worked out again.
// Here the chain pays for the condition with or without a mispredict. Three additions run beside the
// branch, and stand for its own cycle and for the two from mapping to issue.
//
// What could defeat it:
// - A fixed sequence would be learnt. The coin is a xorshift generator, seeded afresh in each run.
// - How often a biased coin is missed depends on the predictor. These are fair, or never taken.
// - Taken branches cost fetch some time. The chain is slower than fetch, and hides that.
// - Recovery could overlap with older work. Nothing older is unfinished but the three additions.
// - A core that turned so short a branch into a select would show no slope, and get no figure.
//@ param N=4 0:4:1
//@ unroll 1
//@ iterations 2000
//@ real
    .set branch, 0
    .rept 8
    eor  x0, x27, x27, lsl #7
    eor  x0, x0, x0, lsr #9
    add  x27, x0, x1
    add  x27, x27, x1
    add  x27, x27, x1
    .if branch < 2 * N
    tbnz x0, #0, 1f
    .else
    tbnz x1, #0, 1f
    .endif
    nop
1:
    .set branch, branch + 1
    .endr
