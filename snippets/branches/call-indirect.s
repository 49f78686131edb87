// Calls through a register, against direct ones. Neither returns.
//@ events INST_BRANCH_INDIR
//@ does else=0
//@ real
    adr   x0, 1f
    blr   x0
1:
//@ fake
    adr   x0, 1f
    bl    1f
1:
