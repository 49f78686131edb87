// More taken branches than the first branch target buffer holds, against as many nops.
//@ events FETCH_RESTART
//@ unroll 4096
//@ iterations 1
//@ does else=0
//@ does real btb_miss=0.4..1
//@ real
    b     1f
1:
//@ fake
    nop
