// Loads that miss L2: from any line of 32 MiB, against a few lines in each of the same pages.

// Both sides miss L1D and the data TLB. Folding the page number into the offset spreads the
// fake's lines over all cache sets.
//@ memory 32MiB
//@ does load_miss=0.8..1 dtlb_miss=0.8..1 l2_tlb_miss=0..0.3 else=0
//@ does real l2_miss=0.4..1
//@ does fake l2_miss=0..0.1
//@ setup real
    mov   x1, #(32 << 20) - 128
//@ setup fake
    mov   x1, #(32 << 20) - PAGE
    orr   x1, x1, #7 * 128
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    and   x2, x27, x1
    eor   x2, x2, x2, lsr #7
    and   x2, x2, #-128
    ldr   x0, [x28, x2]
