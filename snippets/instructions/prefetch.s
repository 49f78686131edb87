// Software prefetches.
//@ real
    prfm  pldl1keep, [x28]
//@ fake
    nop
