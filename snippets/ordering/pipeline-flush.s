// Pipeline flushes by isb.
//@ events FLUSH_RESTART_OTHER_NONSPEC
//@ real
    isb
//@ fake
    nop
