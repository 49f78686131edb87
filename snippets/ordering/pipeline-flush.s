// Pipeline flushes by isb.
//@ events FLUSH_RESTART_OTHER_NONSPEC,FETCH_RESTART
//@ real
    isb
//@ fake
    nop
