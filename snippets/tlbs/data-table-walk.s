// Table walks for data: loads from 6144 pages at random, against loads from 640.

// Both sides miss the data TLB, and only the real one the second-level TLB. Its lines, one a page,
// cannot all stay in L1D. On a real Firestorm some runs over 256 to 3072 pages walk the tables for
// about 0.14 of their loads, so the fake may not read zero there.
//@ events MMU_TABLE_WALK_DATA,L2_TLB_MISS_DATA
//@ memory 6144*(PAGE+64)
//@ expect 0.5
//@ does dtlb_miss=0.6..1 else=0
//@ does real l2_tlb_miss=0.4..0.8 load_miss=0.3..1 l2_miss=?
//@ does fake l2_tlb_miss=0..0.15 load_miss=?
//@ setup
    mov   x3, #PAGE
    add   x3, x3, #64
//@ setup real
    mov   x1, #6144
//@ setup fake
    mov   x1, #640
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    umulh x2, x27, x1
    mul   x2, x2, x3
    ldr   x0, [x28, x2]
