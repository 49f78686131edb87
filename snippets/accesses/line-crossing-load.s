// Loads that cross a 64-byte line, against unaligned loads inside one.
//@ events LDST_X64_UOP
//@ real
    ldur  x0, [x28, #60]
//@ fake
    ldur  x0, [x28, #44]
