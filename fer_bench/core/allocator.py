"""Settings of the C library's memory allocator, for work that allocates the same large arrays again and again."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

# The parameters of glibc's `mallopt`, from malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_MMAP_MAX = -4

_MEGABYTE = 2**20
_KEEPING = {_M_MMAP_MAX: 0, _M_TRIM_THRESHOLD: 2047 * _MEGABYTE}
_USUAL = {_M_MMAP_MAX: 65536, _M_MMAP_THRESHOLD: 32 * _MEGABYTE, _M_TRIM_THRESHOLD: 64 * _MEGABYTE}
"""The values that glibc reaches by itself in a program that uses large arrays."""


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def _set(glibc: ctypes.CDLL, values: dict[int, int]) -> None:
    for parameter, value in values.items():
        glibc.mallopt(parameter, value)


def expect_large_arrays() -> None:
    """Start with the values that glibc would reach later. Until then, it would clear the pages of every new array."""
    if glibc := _glibc():
        _set(glibc, _USUAL)


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """Keep freed memory for the next allocation until the block ends. Other C libraries are left as they are.

    glibc returns a large array's memory to the system at once, which then has to clear every page of the next one.
    That takes a quarter of the time of training a network on the processor.
    """
    glibc = _glibc()
    if glibc is None:
        yield
        return
    _set(glibc, _KEEPING)
    try:
        yield
    finally:
        _set(glibc, _USUAL)
        glibc.malloc_trim(0)
