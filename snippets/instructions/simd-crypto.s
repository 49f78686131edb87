// AES steps, against plain vector logic.
//@ real
    aesmc v0.16b, v1.16b
//@ fake
    not   v0.16b, v1.16b
