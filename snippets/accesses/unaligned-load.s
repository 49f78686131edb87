// Unaligned loads within 16 bytes, against aligned ones.
//@ does else=0
//@ real
    ldur  x0, [x28, #1]
//@ fake
    ldur  x0, [x28, #0]
