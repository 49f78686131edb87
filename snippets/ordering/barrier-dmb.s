// Memory barriers.
//@ events INST_BARRIER
//@ real
    dmb   ish
//@ fake
    nop
