// Loads that pass an older store to their address, against loads of another address.

// The store's address waits for two multiplications and the load's does not. The core learns
// which loads to hold back, so there are more copies than it is likely to remember. The value
// changes each time, because M3 and later would predict a constant one without waiting for it.
//@ events ST_MEMORY_ORDER_VIOLATION_NONSPEC
//@ unroll 1000
//@ expect 0.25
//@ does else=0
//@ does real order_violation=0.1..1
//@ setup real
    mov   x1, x28
//@ setup fake
    add   x1, x28, #64
//@ both
    add   x3, x3, #1
    and   x0, x0, x4            // x4 is zero, so this only waits for the previous load
    mul   x2, x0, x0
    mul   x2, x2, x2
    str   x3, [x28, x2]
    ldr   x0, [x1, x0]
