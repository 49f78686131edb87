// A full window: loads from any line of 32 MiB with work between them, against loads that hit.

// Nothing waits for a load's result, so the mapper runs out of registers and not out of room in a
// scheduler. That separates the stalls of one cause from those of the other.
//@ memory 32MiB
//@ does else=0
//@ does real window_full=1 load_miss=0.8..1 l2_miss=0.4..1 dtlb_miss=0.8..1 l2_tlb_miss=0..0.3
//@ setup real
    mov   x1, #(32 << 20) - 128
//@ setup fake
    mov   x1, #512 - 128
//@ both
    eor   x27, x27, x27, lsl #7
    eor   x27, x27, x27, lsr #9
    and   x2, x27, x1
    ldr   x0, [x28, x2]
    .rept 16
    add   x3, x4, #1
    .endr
