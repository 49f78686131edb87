// Mispredicted conditional branches: a coin flip, against a branch that is taken every other time.

// The core learns any fixed pattern, so the coin is a xorshift generator seeded afresh each run.
//@ events BRANCH_COND_MISPRED_NONSPEC,BRANCH_MISPRED_NONSPEC
//@ expect 0.5
//@ does else=0
//@ does real cond_mispredict=0.45..0.55
//@ real
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    add   x1, x1, #1
    tbnz  x27, #0, 1f
    nop
1:
//@ fake
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    add   x1, x1, #1
    tbnz  x1, #0, 1f
    nop
1:
