// The entries of the L2 TLB: a shuffled chain over N pages starts to walk the page tables.
// Each link is one line further into its page, so that the links do not share a cache set.
// A run is four laps of the chain, because a part of a lap would mostly hit what the last run left.
//@ param N=512 384:6400:x1.5
//@ memory N*(PAGE+64) chain PAGE+64
//@ unroll 4
//@ iterations N
//@ events L2_TLB_MISS_DATA
//@ real
    ldr  x26, [x28, x26]
