// Loads that pass an older store to their address, against loads of another address.

// The store's address waits for two multiplications and the load's does not. The core learns
// which loads to hold back, so there are more copies than it is likely to remember.
//@ events ST_MEMORY_ORDER_VIOLATION_NONSPEC
//@ unroll 1000
//@ expect 0.25
//@ setup
    mov   x0, #0
//@ setup real
    mov   x1, x28
//@ setup fake
    add   x1, x28, #64
//@ both
    mul   x2, x0, x0
    mul   x2, x2, x2
    str   xzr, [x28, x2]
    ldr   x0, [x1, x0]
