// Loads that miss L1D and never retire, against ones that hit and never retire.

// The function returns past the load, but slowly, and the return stack meanwhile predicts the load.
// This separates the events that include speculation from those that count at retirement.
//@ events L1D_CACHE_MISS_LD
//@ memory 2MiB
//@ expect 0.95
//@ does return_mispredict=1 else=0
//@ does real wrong_load_miss=0.8..1
//@ support
function:
    udiv  x30, x30, x3
    add   x30, x30, #8
    ret
//@ setup
    mov   x3, #1
//@ setup real
    mov   x1, #(2 << 20) - 64
//@ setup fake
    mov   x1, #512 - 64
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    and   x2, x27, x1
    bl    function
    ldr   x0, [x28, x2]
    b     .
