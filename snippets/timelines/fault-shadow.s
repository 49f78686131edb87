// Loads that issue behind a faulting load, and never retire.
// A fault is taken only when all older instructions have retired. CHAIN divisions delay that, and
// meanwhile the core runs on. The experiment is from Brandon Falk's Sushi Roll.
//@ param LOADS=12
//@ param CHAIN=8
//@ on-fault resume
//@ events LD_UNIT_UOP,INST_INT_LD,MMU_VIRTUAL_MEMORY_FAULT_NONSPEC
//@ setup
    mov  x2, #1
//@ real
    .rept CHAIN
    udiv x2, x2, x2
    .endr
    ldr  x0, [x1]           // x1 is 0, so this faults
    .rept LOADS
    ldr  x3, [x28]          // only ever in its shadow
    .endr
    isb                     // ends the shadow
resume:
    ldr  x3, [x28]          // the two that retire
    ldr  x4, [x28, #8]
