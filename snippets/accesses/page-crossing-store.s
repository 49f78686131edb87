// Stores that cross a page, against stores that cross only a line.
//@ events LDST_XPG_UOP
//@ memory 2*PAGE
//@ does line_cross=1 else=0
//@ does real page_cross=1
//@ setup real
    mov   x1, #PAGE - 4
//@ setup fake
    mov   x1, #64 - 4
//@ both
    str   x0, [x28, x1]
