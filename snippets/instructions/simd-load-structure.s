// One load of many uops, against a load of one.
//@ real
    ld4   {v0.16b-v3.16b}, [x28]
//@ fake
    ldr   q0, [x28]
