// Loads that cross a 64-byte line, against unaligned loads inside one.
//@ events LDST_X64_UOP
//@ does else=0
//@ does real line_cross=1
//@ real
    ldur  x0, [x28, #60]
//@ fake
    ldur  x0, [x28, #44]
