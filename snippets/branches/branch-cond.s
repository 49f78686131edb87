// Branches on the flags, never taken.
//@ events INST_BRANCH_COND,INST_BRANCH
//@ does taken=0 else=0
//@ setup
    cmp   xzr, xzr
//@ real
    b.ne  1f
1:
//@ fake
    nop
