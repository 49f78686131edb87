// Non-temporal loads, against ordinary ones.
//@ events LD_NT_UOP
//@ real
    ldnp  x0, x1, [x28]
//@ fake
    ldp   x0, x1, [x28]
