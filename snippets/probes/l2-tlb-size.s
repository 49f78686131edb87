// The entries of the L2 TLB: a shuffled chain over N pages starts to walk the page tables.
// Each link is one line further into its page, so that the links do not share a cache set.
//@ param N=512 384:8192:x1.4
//@ memory N*(PAGE+64) chain PAGE+64
//@ events L2_TLB_MISS_DATA
//@ real
    ldr  x26, [x28, x26]
