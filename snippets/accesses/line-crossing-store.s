// Stores that cross a 64-byte line, against unaligned stores inside one.
//@ events LDST_X64_UOP
//@ does else=0
//@ does real line_cross=1
//@ real
    stur  x0, [x28, #60]
//@ fake
    stur  x0, [x28, #44]
