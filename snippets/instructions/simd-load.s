// Vector loads.
//@ events INST_SIMD_LD,INST_LDST
//@ real
    ldr   q0, [x28]
//@ fake
    nop
