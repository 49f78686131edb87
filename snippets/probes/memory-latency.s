// The cycles from a load that misses every cache to its use: what a chain of random loads from N
// bytes tends to. Each load waits for the byte that the last one read, and adds it to its address.
//
// What could defeat it:
// - L2 and the system cache, which has up to 96 MiB, hold a share of the memory. That share goes as
//   1/N, and the figure is the curve's limit against 1/N.
// - No TLB reaches so far, and a table walk would add 30 cycles or more. So the page does not depend
//   on the chain, and another load, which waits for nothing, has it translated ahead of time.
// - That load could bring in the line, or teach a prefetcher where it is. It reads the first line of
//   the page, and the chain reads any other.
// - Addresses and values can be predicted, and pointers prefetched. These are random bytes.
// - Memory takes the same time at any clock rate, so its cycles vary fivefold. The data sheet gives
//   the rate, and no figure if the rate moved.
//@ param N=128MiB 128MiB:256MiB:64MiB
//@ unroll 1
//@ memory N random
//@ setup
    ldr   x3, =6364136223846793005      // Knuth's multiplier
    ldr   x4, =N
    mov   x5, #PAGE - 128 - 256         // leaves out the first line, and room for the byte
//@ real
    madd  x27, x27, x3, x3
    umulh x2, x27, x4
    and   x2, x2, #-PAGE
    ldrb  w0, [x28, x2]                 // translates the page
    lsl   x6, x27, #20
    umulh x6, x6, x5
    add   x2, x2, x6
    add   x2, x2, #128
    add   x2, x28, x2
    ldrb  w1, [x2, x1]
