// Integer loads.
//@ events INST_INT_LD,INST_LDST,LD_UNIT_UOP
//@ real
    ldr   x0, [x28]
//@ fake
    nop
