// Branches on a register, never taken.
//@ events INST_BRANCH
//@ real
    cbz   x28, 1f
1:
//@ fake
    nop
