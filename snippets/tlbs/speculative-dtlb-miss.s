// Loads that miss the data TLB and never retire, against ones that hit and never retire.

// The function returns past the load, but slowly, and the return stack meanwhile predicts the load.
// This separates the events that include speculation from those that count at retirement.
//@ events L1D_TLB_MISS
//@ memory 640*(PAGE+64)
//@ expect 0.75
//@ does return_mispredict=1 else=0
//@ does real wrong_dtlb_miss=0.6..1 l2_tlb_miss=0..0.15
//@ support
function:
    udiv  x30, x30, x3
    add   x30, x30, #8
    ret
//@ setup
    mov   x3, #1
    mov   x4, #PAGE
    add   x4, x4, #64
//@ setup real
    mov   x1, #640
//@ setup fake
    mov   x1, #8
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    umulh x2, x27, x1
    mul   x2, x2, x4
    bl    function
    ldr   x0, [x28, x2]
    b     .
