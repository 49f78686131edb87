// Synchronisation barriers, against memory barriers.
//@ real
    dsb   ish
//@ fake
    dmb   ish
