// Moves from an integer to a vector register, against moves within the vector registers.
//@ events MAP_LDST_UOP
//@ real
    fmov  d0, x1
//@ fake
    fmov  d0, d1
