// Indirect jumps that mispredict and never retire: to one of two places at random, against a nop.

// This is speculative-cond-mispredict with a br.
//@ expect 0.5
//@ does return_mispredict=1 else=0
//@ does real wrong_mispredict=0.3..1
//@ support
function:
    udiv  x30, x30, x3
    udiv  x30, x30, x3
    add   x30, x30, #12
    ret
//@ setup
    mov   x3, #1
//@ real
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    adr   x1, 1f
    and   x2, x27, #4
    add   x1, x1, x2
    bl    function
    br    x1
1:  b     .
    b     .
//@ fake
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    adr   x1, 1f
    and   x2, x27, #4
    add   x1, x1, x2
    bl    function
    nop
1:  b     .
    b     .
