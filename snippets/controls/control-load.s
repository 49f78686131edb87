// The same cached loads, as a dependent chain against independent ones.

// Addresses and values vary on both sides, because M2 and later predict constant ones. The chain
// holds offsets, since some cores prefetch through pointers. Its length is prime, so that each
// unrolled copy of the load visits every link.
//@ memory 251*64 chain 64
//@ real
    add   x1, x1, #64
    add   x2, x2, x1
    and   x3, x2, #127 * 64
    ldr   x26, [x28, x26]
//@ fake
    add   x1, x1, #64
    add   x2, x2, x1
    and   x3, x2, #127 * 64
    ldr   x26, [x28, x3]
