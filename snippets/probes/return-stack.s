// The entries of the return stack: the returns from N nested calls start to be mispredicted.
// Each call has a function of its own, or a lost return address would equal a kept one.
//@ param N=16 4:160:x1.4
//@ unroll 1
//@ iterations 100
//@ events BRANCH_RET_INDIR_MISPRED_NONSPEC
//@ real
    bl   outermost
//@ support
outermost:
    .rept N - 1
    str  x30, [sp, #-16]!
    bl   1f
    ldr  x30, [sp], #16
    ret
1:
    .endr
    ret
