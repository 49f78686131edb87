// Conditional selects, against additions.
//@ real
    csel  x0, x1, x2, eq
//@ fake
    add   x0, x1, x2
