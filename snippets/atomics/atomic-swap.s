// Swaps, which load and store and compute nothing, against plain loads.
//@ real
    swp   x1, x2, [x28]
//@ fake
    ldr   x2, [x28]
