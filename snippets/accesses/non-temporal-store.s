// Non-temporal stores, against ordinary ones.

// Firestorm counts every stnp as an L1D miss too.
//@ events ST_NT_UOP
//@ real
    stnp  x0, x1, [x28]
//@ fake
    stp   x0, x1, [x28]
