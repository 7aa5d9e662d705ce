"""A stretch of a file, seen as an array without being read, and without keeping the file open."""

import ctypes
import mmap
import os
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, cast

import numpy as np
from numpy.typing import NDArray

from flowviz.errors import FlowvizError

SMALLEST_MAP = 2 * 2**20  # anything smaller is simply read
MOST_RESIDENT = 64 << 20  # bytes of files that are read before their pages are handed back
MANY_FILES = 96

_maps_all = ContextVar("maps_all", default=False)


@contextmanager
def opening(n_files: int) -> Iterator[None]:
    """Within the block, so many files are opened to be kept. Of many, even the small ones are mapped."""
    before = _maps_all.set(n_files > MANY_FILES)
    try:
        yield
    finally:
        _maps_all.reset(before)


if sys.platform == "win32":

    def _map(descriptor: int, offset: int, length: int) -> NDArray[np.uint8]:
        """On Windows a map holds handles, which do not count against the limit on open files."""
        return np.frombuffer(mmap.mmap(descriptor, length, access=mmap.ACCESS_READ, offset=offset), np.uint8)

    def release_pages() -> None:
        """Windows trims a process by itself."""

    def _note_reading(mapped: NDArray[np.uint8], length: int) -> None:
        pass

else:
    # Before Python 3.13 and its `trackfd`, `mmap.mmap` keeps a descriptor, of which macOS allows 256.
    # The system's own call needs none once it has returned.
    _libc = ctypes.CDLL(None, use_errno=True)
    _SPAN = (ctypes.c_void_p, ctypes.c_size_t)
    _libc.mmap.argtypes = (*_SPAN, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long)
    _libc.mmap.restype = ctypes.c_void_p
    _libc.munmap.argtypes = _SPAN
    _libc.madvise.argtypes = (*_SPAN, ctypes.c_int)
    _MAP_FAILED = ctypes.c_void_p(-1).value

    class _Pages:
        """Mapped memory, which is unmapped when the last array on it is dropped."""

        def __init__(self, descriptor: int, offset: int, length: int) -> None:
            address = _libc.mmap(None, length, mmap.PROT_READ, mmap.MAP_SHARED, descriptor, offset)
            if address == _MAP_FAILED:
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
            self.span = (address, length)
            self.__array_interface__ = {
                "version": 3,
                "shape": (length,),
                "typestr": "|u1",
                "data": (address, True),
            }
            weakref.finalize(self, _libc.munmap, *self.span).atexit = False  # a thread may still be reading

    _read: weakref.WeakKeyDictionary[_Pages, int] = weakref.WeakKeyDictionary()  # bytes, since the release
    _turn = threading.Lock()

    def _map(descriptor: int, offset: int, length: int) -> NDArray[np.uint8]:
        return np.asarray(_Pages(descriptor, offset, length))

    def _note_reading(mapped: NDArray[np.uint8], length: int) -> None:
        pages = cast(_Pages, mapped.base)
        with _turn:
            is_full = sum(_read.values()) > MOST_RESIDENT
        if is_full:
            release_pages()
        with _turn:
            _read[pages] = min(_read.get(pages, 0) + length, len(mapped))

    def release_pages() -> None:
        """Hand what was read back to the system's file cache, or a process grows by every file it opens."""
        with _turn:
            maps = list(_read)
            _read.clear()
        for pages in maps:
            _libc.madvise(*pages.span, mmap.MADV_DONTNEED)


class Mapped:
    """`length` bytes of `file` from `start`. It outlives `file`, and lets go of it when dropped."""

    def __init__(self, file: IO[bytes], start: int, length: int) -> None:
        self._end = start + length
        self._path: Path | None = None
        self._mapped: NDArray[np.uint8] | None = None
        if length < (1 if _maps_all.get() else SMALLEST_MAP):
            file.seek(start)
            self._bytes = np.frombuffer(file.read(length), dtype=np.uint8)
            return
        file.flush()
        self._identity = os.fstat(file.fileno())
        self._check_size(self._identity)
        if isinstance(file.name, str):  # a temporary file has no name, so nothing else can change it
            self._path = Path(file.name).absolute()
        skip = start % mmap.ALLOCATIONGRANULARITY
        self._mapped = _map(file.fileno(), start - skip, skip + length)
        self._bytes = self._mapped[skip:]

    def bytes(self, to_read: int) -> NDArray[np.uint8]:
        """All of them. What the caller is about `to_read` lies within a stretch of so many."""
        if self._mapped is not None:
            _note_reading(self._mapped, to_read)
        if self._path is not None:
            with suppress(OSError):  # a file that was moved or deleted stays mapped as it was
                self._check_size(self._path.stat())
        return self._bytes

    def _check_size(self, now: os.stat_result) -> None:
        """Touching a page that the file no longer has would kill the process."""
        if os.path.samestat(now, self._identity) and now.st_size < self._end:
            raise FlowvizError("The sample's file was cut short after it was opened. Open it again.")
