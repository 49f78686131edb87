// Mispredicted conditional branches: a coin flip, against a branch that is never taken.

// The core learns any fixed pattern, so the coin is a xorshift generator seeded afresh each run.
//@ events BRANCH_COND_MISPRED_NONSPEC,BRANCH_MISPRED_NONSPEC
//@ expect 0.5
//@ setup real
    mov   x1, #1
//@ setup fake
    mov   x1, #0
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    tst   x27, x1
    b.ne  1f
    nop
1:
