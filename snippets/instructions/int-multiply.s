// Integer multiplications, against additions.
//@ real
    mul   x0, x1, x2
//@ fake
    add   x0, x1, x2
