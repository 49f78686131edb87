// Atomic additions, against plain loads.
//@ real
    ldadd x1, x0, [x28]
//@ fake
    ldr   x0, [x28]
