// Mispredicted indirect calls: a blr to one of 64 functions at random, against always the same one.
//@ events BRANCH_CALL_INDIR_MISPRED_NONSPEC,BRANCH_INDIR_MISPRED_NONSPEC
//@ does else=0
//@ does real call_mispredict=0.9..1
//@ support
functions:
    .rept 64
    ret
    .balign 16
    .endr
//@ setup
    adrp  x0, functions
    add   x0, x0, :lo12:functions
//@ setup real
    mov   x1, #63 * 16
//@ setup fake
    mov   x1, #0
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    and   x2, x27, x1
    add   x2, x0, x2
    blr   x2
