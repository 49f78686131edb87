// A load that goes to memory: nothing retires until it is back.
// Each run takes a random line of the first half, which writing the second half has evicted.
//@ memory 256MiB
//@ events instructions,LD_UNIT_UOP
//@ setup
    and  x2, x27, #(128 << 20) - 128
//@ real
    .rept 16
    add  x0, x1, #1
    .endr
    ldr  x2, [x28, x2]
    .rept 16
    add  x0, x1, #1
    .endr
