// The additions of unclaimed-register, after the set-up has moved a constant into the register.
// In Maynard Handley's M1 Exploration this brings back six a cycle.
//@ keep x5
//@ enter-kernel
//@ setup
    mov  x5, #0
//@ real
    add  x0, x5, x5
