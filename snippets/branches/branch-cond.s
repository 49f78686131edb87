// Branches on the flags, never taken.
//@ events INST_BRANCH_COND,INST_BRANCH
//@ setup
    cmp   xzr, xzr
//@ real
    b.ne  1f
1:
//@ fake
    nop
