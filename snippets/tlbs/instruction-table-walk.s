// Table walks for instructions: calls into 3840 pages at random, against calls into 512.

// Both sides mispredict and miss the instruction TLB, and only the real one the second-level TLB.
// Its lines, one a page, cannot all stay in L1I. More pages would pass the limit on code size.
//@ events MMU_TABLE_WALK_INSTRUCTION,L2_TLB_MISS_INSTRUCTION
//@ expect 0.2
//@ support
functions:
    .rept 3840
    ret
    .space PAGE + 64 - 4
    .endr
//@ setup
    adrp  x0, functions
    add   x0, x0, :lo12:functions
    mov   x3, #PAGE
    add   x3, x3, #64
//@ setup real
    mov   x1, #3840
//@ setup fake
    mov   x1, #512
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    umulh x2, x27, x1
    madd  x2, x2, x3, x0
    blr   x2
