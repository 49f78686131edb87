// The same multiplications, as a dependent chain against independent ones.

// Both factors are odd, so the product keeps changing and never reaches zero.
//@ setup
    orr   x0, x27, #1
    mov   x1, #12345
//@ real
    mul   x0, x0, x1
//@ fake
    mul   x2, x0, x1
