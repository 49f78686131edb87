// Conditional branches that are taken, against ones that are not.
//@ events INST_BRANCH_TAKEN
//@ setup
    cmp   xzr, xzr
//@ real
    b.eq  1f
1:
//@ fake
    b.ne  1f
1:
