// Loads that take their bytes from the store before, against loads from another line.
//@ does else=0
//@ does real forwarded=1 order_violation=0..0.3
//@ real
    str   x0, [x28]
    ldr   x1, [x28]
//@ fake
    str   x0, [x28]
    ldr   x1, [x28, #128]
