// Store-releases, against plain stores.
//@ real
    stlr  x0, [x28]
//@ fake
    str   x0, [x28]
