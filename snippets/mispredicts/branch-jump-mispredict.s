// Mispredicted indirect jumps: a br to one of 8 cases at random, against always the same one.
//@ events BRANCH_INDIR_MISPRED_NONSPEC,BRANCH_MISPRED_NONSPEC
//@ expect 0.875
//@ does else=0
//@ does real jump_mispredict=0.8..0.95
//@ setup real
    mov   x1, #7 * 4
//@ setup fake
    mov   x1, #0
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    and   x2, x27, x1
    adr   x0, 1f
    add   x0, x0, x2
    br    x0
1:
    .rept 8
    b     2f
    .endr
2:
