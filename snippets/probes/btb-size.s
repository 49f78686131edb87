// The entries of the first branch target buffer: a loop of N taken branches starts to take more
// than a cycle for each.
//
// What could defeat it:
// - Later levels, down to L1I itself, still know a branch, so a miss is a short delay and no
//   mispredict. The probe watches cycles, and the first knee counts even if a later one is larger.
// - The buffer has sets, and branches that lie far apart may use only some of them. These are
//   adjacent, as in Jiajie Chen's curve. Try STRIDE=8 or 16 on a new core: the most is the size.
// - L1I and its TLB could make a knee first. The longest loop is 24 KiB.
// - The first turn of a run may find the buffer cold. Every N has as many turns, so that is no slope.
//@ param N=256 96:6144:x1.4
//@ param STRIDE=4
//@ unroll N
//@ iterations 32
//@ real
    b    1f
    .fill STRIDE / 4 - 1, 4, 0
1:
