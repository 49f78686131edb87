// Integer uops that map once and issue twice: adds of a shifted operand, against plain ones.
//@ real
    add   x0, x1, x2, lsl #17
//@ fake
    add   x0, x1, x2
