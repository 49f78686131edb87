// Unaligned stores within 16 bytes, against aligned ones.
//@ does else=0
//@ real
    stur  x0, [x28, #1]
//@ fake
    stur  x0, [x28, #0]
