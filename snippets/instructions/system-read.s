// Reads of a system register.
//@ real
    mrs   x0, tpidr_el0
//@ fake
    nop
