// Vector stores.
//@ events INST_SIMD_ST,INST_LDST
//@ real
    str   q0, [x28]
//@ fake
    nop
