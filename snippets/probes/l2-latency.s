// The cycles from a load that hits L2 to its use: what a shuffled chain over N bytes tends to.
//
// What could defeat it:
// - L1D keeps its share of a chain that is too long for it, so an eighth of 1 MiB still hits on
//   Firestorm. That share goes as 1/N, and the figure is the curve's limit against 1/N.
// - A chain that is long enough to hide that share would miss the TLB. This one has 80 pages of
//   16 KiB at most.
// - Firestorm prefetches through pointers, and later cores predict addresses and values. The links
//   are shuffled offsets, and each has a line of L2 to itself.
// - A prefetcher that learnt a whole lap of 4096 links or more would make it read low. None is known.
// - A part of a lap would meet more or less than that share. A run is four whole laps.
//@ param N=1MiB 512KiB:1280KiB:192KiB
//@ unroll 4
//@ iterations N/128
//@ memory N chain 128
//@ real
    ldr  x26, [x28, x26]
