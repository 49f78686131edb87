// The same floating-point additions, waiting for each other against side by side.
//@ setup
    movi  d0, #0
    movi  d1, #0
//@ real
    fadd  d0, d0, d1
//@ fake
    fadd  d2, d0, d1
