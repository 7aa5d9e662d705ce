"""A stretch of a file, seen as an array without being read."""

import mmap
import threading
import weakref
from typing import IO

import numpy as np
from numpy.typing import NDArray

from flowviz.errors import FlowvizError

# A map holds a file descriptor, and a plate of small wells would use them all up.
SMALLEST_MAP = 2 * 2**20

_maps: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_turn = threading.Lock()


def release_pages() -> None:
    """Hand what has been read back to the system's file cache, or a process grows by every file it opens."""
    with _turn:
        maps = list(_maps)
    if hasattr(mmap, "MADV_DONTNEED"):  # not on Windows, which trims a process by itself
        for each in maps:
            each.madvise(mmap.MADV_DONTNEED)


class Mapped:
    """`length` bytes of `file` from `start`. It outlives `file`, and lets go of it when dropped."""

    def __init__(self, file: IO[bytes], start: int, length: int) -> None:
        self._end = start + length
        self._map: mmap.mmap | None = None
        if length < SMALLEST_MAP:
            file.seek(start)
            self._bytes = np.frombuffer(file.read(length), dtype=np.uint8)
        else:
            file.flush()
            skip = start % mmap.ALLOCATIONGRANULARITY
            self._map = mmap.mmap(file.fileno(), skip + length, access=mmap.ACCESS_READ, offset=start - skip)
            self._bytes = np.frombuffer(self._map, dtype=np.uint8, offset=skip)
            with _turn:
                _maps.add(self._map)

    def bytes(self) -> NDArray[np.uint8]:
        # Touching a page that the file no longer has would kill the process.
        if self._map is not None and self._map.size() < self._end:
            raise FlowvizError("The sample's file was cut short after it was opened. Open it again.")
        return self._bytes
