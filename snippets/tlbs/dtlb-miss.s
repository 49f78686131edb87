// Loads that miss the data TLB: a chain through 640 pages, against a chain within one page.

// The stride puts each link in another cache set, so that all stay in L1D. The pages fit the
// second-level TLB. The fake has 64 links, because M2 and later would predict a single one.
//@ events L1D_TLB_MISS_NONSPEC,L1D_TLB_MISS,L1D_TLB_FILL
//@ memory 640*(PAGE+64) chain PAGE+64
//@ does else=0
//@ does real dtlb_miss=0.7..1 l2_tlb_miss=0..0.15
//@ setup real
    // One round first, so that a run never starts among the pages that the last one ended in.
    mov   x0, #640
1:  ldr   x26, [x28, x26]
    subs  x0, x0, #1
    b.ne  1b
//@ setup fake
    // Link i is 8 bytes into line i, clear of the real side's links, and leads to 5i + 3 mod 64.
    mov   x0, #63 * 64
1:  add   x26, x0, x0, lsl #2
    add   x26, x26, #3 * 64
    and   x26, x26, #63 * 64
    add   x26, x26, #8
    add   x1, x28, x0
    str   x26, [x1, #8]
    subs  x0, x0, #64
    b.pl  1b
//@ both
    ldr   x26, [x28, x26]
