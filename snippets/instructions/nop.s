// One more instruction, which does no work.
//@ events INST_ALL,RETIRE_UOP
//@ real
    nop
    nop
//@ fake
    nop
