// Load-acquires, against plain loads.
//@ real
    ldar  x0, [x28]
//@ fake
    ldr   x0, [x28]
