// Conditional branches that mispredict and never retire: a coin flip, against a nop.

// The function returns past the branch, but so slowly that the branch resolves first. An event that
// counts mispredicts as they happen sees it, and one that counts at retirement does not.
//@ expect 0.5
//@ does return_mispredict=1 else=0
//@ does real wrong_mispredict=0.3..0.7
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
    bl    function
    tbz   x27, #0, 1f
    b     .
1:  b     .
//@ fake
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    bl    function
    nop
    b     .
    b     .
