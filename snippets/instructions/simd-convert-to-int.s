// Two SIMD uops with one vector result between them, against two with one each.
//@ real
    fcvtzs x0, d1
//@ fake
    fcvtzs d0, d1
    fcvtzs d2, d1
