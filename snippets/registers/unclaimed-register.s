// Additions that read a register which the thread has not written since it left the kernel.
// Maynard Handley's M1 Exploration finds that Firestorm then runs about four a cycle, and not six.
// The fake side claims the register, so a sweep shows which events differ.
//@ keep x5
//@ enter-kernel
//@ setup fake
    mov  x5, #0
//@ both
    add  x0, x5, x5
