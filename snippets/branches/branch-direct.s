// Unconditional branches.
//@ events INST_BRANCH,INST_BRANCH_TAKEN
//@ real
    b     1f
1:
//@ fake
    nop
