"""Prints how many more instructions the Python example's Meter counts in 5000 more turns."""

import ctypes
import mmap

from count import Meter

# 1: subs x0, x0, #1;  b.ne 1b;  ret
LOOP = bytes.fromhex("000400f1 e1ffff54 c0035fd6")

code = mmap.mmap(-1, len(LOOP), prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
code.write(LOOP)
spin = ctypes.CFUNCTYPE(None, ctypes.c_uint64)(ctypes.addressof(ctypes.c_char.from_buffer(code)))
meter = Meter("instructions")


def instructions(turns: int) -> int:
    with meter:
        spin(turns)
    return meter.count("instructions")


# The interpreter rewrites code that it has run several times.
counts = [instructions(turns) for turns in [1000] * 20 + [6000]]
print(counts[-1] - counts[-2])
