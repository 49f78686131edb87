// Integer stores.
//@ events INST_INT_ST,INST_LDST,ST_UNIT_UOP
//@ real
    str   x0, [x28]
//@ fake
    nop
