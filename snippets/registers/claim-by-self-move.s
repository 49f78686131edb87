// The additions of unclaimed-register, after the set-up has moved the register to itself.
// In Maynard Handley's M1 Exploration they stay slow.
//@ keep x5
//@ enter-kernel
//@ setup
    mov  x5, x5
//@ real
    add  x0, x5, x5
