// Table walks that no load or store asked for: prefetches from 6144 pages, against 640.

// This is data-table-walk with prfm in place of the load. An event for the loads and stores that
// miss the second-level TLB may leave these out, and one for the walks cannot.
//@ events MMU_TABLE_WALK_DATA
//@ memory 6144*(PAGE+64)
//@ expect 0.5
//@ does dtlb_miss=0.6..1 load_miss=? wrong_load_miss=? l2_miss=? else=0
//@ does real extra_walk=0.4..0.8 l2_tlb_miss=0..0.8
//@ does fake extra_walk=0..0.15 l2_tlb_miss=0..0.15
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
    prfm  pldl1keep, [x28, x2]
