// Vector arithmetic, against the same on a scalar.
//@ real
    fadd  v0.2d, v1.2d, v2.2d
//@ fake
    fadd  d0, d1, d2
