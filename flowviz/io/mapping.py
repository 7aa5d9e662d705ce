"""A stretch of a file, seen as an array without being read."""

import mmap
from typing import IO

import numpy as np
from numpy.typing import NDArray

from flowviz.errors import FlowvizError

# A map holds a file descriptor, and a plate of small wells would use them all up.
SMALLEST_MAP = 2 * 2**20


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

    def bytes(self) -> NDArray[np.uint8]:
        # Touching a page that the file no longer has would kill the process.
        if self._map is not None and self._map.size() < self._end:
            raise FlowvizError("The sample's file was cut short after it was opened. Open it again.")
        return self._bytes
