// Branches on a register, never taken.
//@ events INST_BRANCH
//@ does taken=0 else=0
//@ real
    cbz   x28, 1f
1:
//@ fake
    nop
