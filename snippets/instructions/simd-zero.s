// Vector results that no unit works on: the zeroing idiom, which on M1 does not even map as SIMD.
//@ events INST_SIMD_ALU
//@ real
    movi  v0.16b, #0
//@ fake
    nop
