// Integer uops that issue, against moves that renaming eliminates.
//@ real
    add   x0, x1, #1
//@ fake
    mov   x0, x1
