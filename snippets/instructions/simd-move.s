// Vector moves that renaming eliminates, so that they map and never issue.
//@ events MAP_SIMD_UOP
//@ real
    mov   v0.16b, v1.16b
//@ fake
    nop
