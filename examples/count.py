#!/usr/bin/env python3
"""Counts the page faults of work whose count is known, through ctypes and the shared library."""

import ctypes
import mmap

_library = ctypes.CDLL("libm1pmu.so.1")
_library.m1pmu_open.restype = ctypes.c_void_p
_library.m1pmu_error.restype = ctypes.c_char_p
_library.m1pmu_close.restype = None


class MeterError(Exception):
    """An event was not counted, or the meter was used out of turn. The message says why."""


class Meter:
    """Counts the body of each `with` statement, on the thread that made it."""

    def __init__(self, events: str) -> None:
        self._meter = ctypes.c_void_p(_library.m1pmu_open(events.encode()))

    def __enter__(self) -> "Meter":
        self._check(_library.m1pmu_start(self._meter))
        return self

    def __exit__(self, *_exception: object) -> None:
        self._check(_library.m1pmu_stop(self._meter))

    def count(self, event: str) -> int:
        """An event's count in the last region."""
        count = ctypes.c_uint64()
        self._check(_library.m1pmu_read(self._meter, event.encode(), ctypes.byref(count)))
        return count.value

    def metric(self, name: str) -> float:
        """A metric, such as "ipc", of the last region."""
        value = ctypes.c_double()
        self._check(_library.m1pmu_read_metric(self._meter, name.encode(), ctypes.byref(value)))
        return value.value

    def close(self) -> None:
        _library.m1pmu_close(self._meter)
        self._meter = ctypes.c_void_p()

    def _check(self, status: int) -> None:
        if status != 0:
            raise MeterError(_library.m1pmu_error(self._meter).decode(errors="replace"))


def touch_pages(meter: Meter, pages: int) -> None:
    with mmap.mmap(-1, pages * mmap.PAGESIZE, mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_NOHUGEPAGE)
        ones = b"\1" * pages
        with meter:
            memory[:: mmap.PAGESIZE] = ones


def main() -> None:
    meter = Meter("page-faults,instructions,ipc")
    touch_pages(meter, 1)  # The interpreter has faults of its own when it first runs some code.
    touch_pages(meter, 1000)
    for name, read in (
        ("page-faults", meter.count),
        ("instructions", meter.count),
        ("ipc", meter.metric),
    ):
        try:
            print(f"1000 pages: {read(name)} {name}")
        except MeterError as error:
            print(error)
    meter.close()


if __name__ == "__main__":
    main()
