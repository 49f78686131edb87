// The same multiplications, waiting for each other against side by side.
//@ setup
    mov   x0, #1
    mov   x1, #1
//@ real
    mul   x0, x0, x1
//@ fake
    mul   x2, x0, x1
