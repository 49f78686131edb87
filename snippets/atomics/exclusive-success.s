// Store-exclusives that succeed, against plain stores.
//@ events ATOMIC_OR_EXCLUSIVE_SUCC
//@ does else=0
//@ does real atomic_ok=1
//@ real
    ldxr  x0, [x28]
    stxr  w1, x2, [x28]
//@ fake
    ldxr  x0, [x28]
    str   x2, [x28]
