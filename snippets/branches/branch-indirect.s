// Branches through a register, against direct ones.
//@ events INST_BRANCH_INDIR
//@ does else=0
//@ real
    adr   x0, 1f
    br    x0
1:
//@ fake
    adr   x0, 1f
    b     1f
1:
