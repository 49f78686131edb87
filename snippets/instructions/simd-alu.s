// Floating-point arithmetic.
//@ events INST_SIMD_ALU,MAP_SIMD_UOP
//@ real
    fadd  d0, d1, d2
//@ fake
    nop
