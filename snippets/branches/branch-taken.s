// Conditional branches that are taken, against ones that are not.
//@ events INST_BRANCH_TAKEN
//@ does else=0
//@ does real taken=1
//@ does fake taken=0
//@ setup
    cmp   xzr, xzr
//@ real
    b.eq  1f
1:
//@ fake
    b.ne  1f
1:
