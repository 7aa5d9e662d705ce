"""Group points by grid cell without ever laying out the grid."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_KEY_LIMIT = 2**62


@dataclass(frozen=True)
class Occupancy:
    """The occupied bins of a grid, numbered in the lexicographic order of their cells."""

    bin_of: NDArray[np.intp]
    """Each point's bin."""
    counts: NDArray[np.intp]
    """Points in each bin."""
    order: NDArray[np.intp]
    """The points' positions, bin after bin."""
    starts: NDArray[np.intp]
    """Where each bin begins in `order`."""

    @property
    def examples(self) -> NDArray[np.intp]:
        """The position of one point from each bin."""
        return self.order[self.starts]

    def members(self, bins: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The points of the given bins, bin after bin, and where each bin begins among them."""
        counts = self.counts[bins]
        starts = np.cumsum(counts) - counts
        return self.order[np.repeat(self.starts[bins] - starts, counts) + np.arange(counts.sum())], starts


def occupy(columns: Iterable[NDArray[np.integer[Any]]]) -> Occupancy:
    """Group n points by their cell, given as one array of n integers per axis. O(n d + n log n).

    Cells are packed into one 64-bit key. Before a key would overflow it is replaced by its rank, which is
    below n, so any number of axes fits and two cells never collide.
    """
    keys: NDArray[np.int64] = np.zeros(1, np.int64)
    size = 1
    for column in columns:
        low = int(column.min())
        span = int(column.max()) - low + 1
        if size * span > _KEY_LIMIT:
            keys, size = _ranks(keys)
        if size * span > _KEY_LIMIT:
            (column, span), low = _ranks(column), 0
        keys = keys * span + (column.astype(np.int64) - low)
        size *= span
    # NumPy sorts 16-bit keys by radix, several times faster.
    order = np.argsort(keys.astype(np.uint16), kind="stable") if size <= 2**16 else np.argsort(keys)
    ordered = keys[order]
    is_first = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    starts = np.flatnonzero(is_first)
    bin_of = np.empty(len(keys), np.intp)
    bin_of[order] = np.cumsum(is_first) - 1
    return Occupancy(bin_of, np.diff(starts, append=len(keys)), order, starts)


def _ranks(values: NDArray[np.integer[Any]]) -> tuple[NDArray[np.int64], int]:
    distinct, ranks = np.unique(values, return_inverse=True)
    return ranks.astype(np.int64), len(distinct)
