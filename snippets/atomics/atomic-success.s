// Compare-and-swaps that succeed, against ones that fail.

// Memory holds 0 throughout. A cas overwrites its compare value, so that is set each time.
//@ events ATOMIC_OR_EXCLUSIVE_SUCC
//@ does else=0
//@ does real atomic_ok=1
//@ does fake atomic_fail=1
//@ setup real
    mov   x1, #0
//@ setup fake
    mov   x1, #1
//@ both
    mov   x0, x1
    cas   x0, xzr, [x28]
