// The cycles from a load that hits the L1 data cache to its use: a shuffled chain over N bytes.
// The load has an index register, which takes 4 cycles on M1. The 3 that is also published holds
// only where a load's result is the whole address of the next load.
//
// What could defeat it:
// - P cores predict an address that repeats or strides from M2 on, and a value that repeats from M3
//   on. The chain is shuffled, and each copy of the load meets many links.
// - Misses would add to it. The chain has at most two pages, and half of the smallest L1D.
//@ param N=16KiB 8KiB:32KiB:8KiB
//@ unroll 13
//@ memory N chain 64
//@ real
    ldr  x26, [x28, x26]
