// Arithmetic that writes the flags, against arithmetic that does not.
//@ real
    adds  x0, x1, x2
//@ fake
    add   x0, x1, x2
