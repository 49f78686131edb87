// Stores that cross a page, against stores that cross only a line.
//@ events LDST_XPG_UOP
//@ memory 2*PAGE
//@ setup real
    mov   x1, #PAGE - 4
//@ setup fake
    mov   x1, #64 - 4
//@ both
    str   x0, [x28, x1]
