// A long run of adjacent stores, against stores to one address.

// Firestorm counts such a run as non-temporal, and has an event for it that stnp does not raise.
// Both sides stay within L1D.
//@ does else=0
//@ does real stream_store=0.8..1
//@ setup
    mov   x1, #(16 << 10) - 8
//@ setup real
    mov   x3, #8
//@ both
    add   x2, x2, x3
    and   x2, x2, x1
    str   x0, [x28, x2]
