// Store-exclusives that fail, against plain stores.

// With no load-exclusive before it, every one fails.
//@ events ATOMIC_OR_EXCLUSIVE_FAIL
//@ does else=0
//@ does real atomic_fail=1
//@ setup
    clrex
//@ real
    stxr  w1, x2, [x28]
//@ fake
    str   x2, [x28]
