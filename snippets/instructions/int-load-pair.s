// Loads of two registers, which take a second uop, against loads of one.
//@ events RETIRE_UOP
//@ real
    ldp   x0, x1, [x28]
//@ fake
    ldr   x0, [x28]
