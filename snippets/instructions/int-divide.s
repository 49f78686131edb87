// Integer divisions, against multiplications.
//@ setup
    mov   x1, #1000
    mov   x2, #7
//@ real
    udiv  x0, x1, x2
//@ fake
    mul   x0, x1, x2
