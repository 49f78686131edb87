// The entries of the L1 data TLB: a shuffled chain over N pages starts to miss.
// Each link is one line further into its page, so that the links do not share a cache set.
// With as many copies of the load as links, each copy would read one address, which M2 predicts.
//@ param N=64 16:1024:x1.4
//@ unroll 13
//@ memory N*(PAGE+64) chain PAGE+64
//@ events L1D_TLB_MISS_NONSPEC
//@ real
    ldr  x26, [x28, x26]
