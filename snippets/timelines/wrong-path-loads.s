// Loads that issue behind a mispredicted return, and never retire.
// The return stack always predicts the line after the call, so every run takes the wrong path,
// which no predictor could unlearn. CHAIN divisions keep the true address late.
//@ param LOADS=12
//@ param CHAIN=8
//@ events LD_UNIT_UOP,INST_INT_LD,BRANCH_MISPRED_NONSPEC
//@ setup
    mov  x2, #1
//@ real
    bl   divert
    .rept LOADS
    ldr  x0, [x28]          // only ever on the wrong path
    .endr
    isb                     // ends the wrong path
divert:
    adr  x30, resume
    .rept CHAIN
    udiv x30, x30, x2
    .endr
    ret
resume:
    ldr  x0, [x28]          // the two that retire
    ldr  x1, [x28, #8]
