// A load that goes to memory: nothing retires until it is back.
// Each run starts at a random link of a chain that is far larger than the caches.
//@ memory 256MiB chain 1024
//@ events instructions,LD_UNIT_UOP
//@ real
    .rept 16
    add  x0, x1, #1
    .endr
    ldr  x26, [x28, x26]
    .rept 16
    add  x0, x1, #1
    .endr
