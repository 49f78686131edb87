// Mispredicted returns: to somewhere other than after the call, against ordinary returns.

// The return stack always predicts the first branch below. The real side goes to the second.
//@ events BRANCH_RET_INDIR_MISPRED_NONSPEC,BRANCH_MISPRED_NONSPEC
//@ does else=0
//@ does real return_mispredict=1
//@ support
function:
    add   x30, x30, x1
    ret
//@ setup real
    mov   x1, #4
//@ setup fake
    mov   x1, #0
//@ both
    bl    function
    b     1f
    b     1f
1:
