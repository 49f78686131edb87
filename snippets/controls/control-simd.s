// The same floating-point additions, as a dependent chain against independent ones.
//@ setup
    fmov  d0, #1.0
    fmov  d1, #1.0
//@ real
    fadd  d0, d0, d1
//@ fake
    fadd  d2, d0, d1
