// Moves from a vector to an integer register, against moves within the vector registers.
//@ events INST_INT_ALU
//@ real
    fmov  x0, d1
//@ fake
    fmov  d0, d1
