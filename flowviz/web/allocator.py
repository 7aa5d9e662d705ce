"""Keeps the C library from holding on to the memory of arrays that have been freed.

Left alone, glibc gives each thread a pool of its own, and returns memory only from the top of a pool. A
server with sixteen threads then grows to twice its cache. Other systems' allocators need no such help.
"""

import ctypes
import platform

# From malloc.h.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_SETTINGS = {
    _ARENA_MAX: 1,  # threads take turns in Python anyway
    _MMAP_THRESHOLD: 8 << 20,  # a larger array goes back to the system when it is freed
    _TRIM_THRESHOLD: 64 << 20,  # or each estimate's grids would be handed back, and faulted in again
}

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def use_one_pool() -> None:
    """Call it before any other thread starts."""
    if _glibc is not None:
        for setting, value in _SETTINGS.items():
            _glibc.mallopt(setting, value)


def return_freed_memory() -> None:
    if _glibc is not None:
        _glibc.malloc_trim(0)
