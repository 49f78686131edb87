// Vector additions that read an FP register which the thread has not written since it left the kernel.
// In Maynard Handley's M1 Exploration FP registers are not affected: Firestorm runs four a cycle.
// The lanes are added as integers, so that the time cannot depend on what the register was left with.
//@ keep v5
//@ enter-kernel
//@ setup fake
    movi v5.16b, #1
//@ both
    add  v0.4s, v5.4s, v5.4s
