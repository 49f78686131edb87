// Integer arithmetic.
//@ events INST_INT_ALU,MAP_INT_UOP
//@ real
    add   x0, x1, x2
//@ fake
    nop
