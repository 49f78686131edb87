// The entries of the L1 instruction TLB: a ring of branches through N pages starts to miss.
// A repetition is 4096 branches, so that the page of the loop around it hardly takes an entry.
//
// What could defeat it:
// - Fetch may translate the next page ahead of time. The ring never goes to a neighbouring page:
//   STEP is a prime, and neither number beside it has a factor from 13 to 1024.
// - Branches at one offset of their pages would share a set of L1I and of the branch target buffer,
//   and overflow it first. Each lies a line and a word further in than the last.
// - That buffer may still run out. Its knee is lower than the TLB's, and the event does not see it.
// - Calls to random pages would hide a miss among their mispredicts, where there are only cycles.
//@ param N=64 32:640:x1.4
//@ unroll 1
//@ iterations 4
//@ events L1I_TLB_MISS_DEMAND
//@ expect 4096
//@ real
    mov  x0, #4096
    bl   ring
//@ support
    .set STEP, 13043
    .set page, 0
ring:
    .rept N
    .set next, (page + STEP) % N
    .org ring + page * PAGE + (page * 68) % (PAGE - 64)
    subs x0, x0, #1
    b.eq 1f
    b    ring + next * PAGE + (next * 68) % (PAGE - 64)
1:  ret
    .set page, page + 1
    .endr
