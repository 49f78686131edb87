// The same loads of one cached word, waiting for each other against side by side.

// The word is an offset and not a pointer, which some cores would follow ahead of the code.
//@ setup
    mov   x0, #0
//@ real
    ldr   x0, [x28, x0]
//@ fake
    ldr   x1, [x28, x0]
