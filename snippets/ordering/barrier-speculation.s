// Speculation barriers, which wait for everything older and flush nothing.
//@ real
    csdb
//@ fake
    nop
