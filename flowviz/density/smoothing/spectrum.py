"""Counts as a sum of cosines, in which smoothing and roughness are cheap. Cosines mirror at the edges."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.float32]
Widths = tuple[float, ...]  # one per axis, in grid cells

FADED = 50.0  # a wave damped by this many powers of e no longer counts


@lru_cache(maxsize=4)
def cosines(size: int) -> Cells:
    """The orthonormal cosine transform, one wave per row. Importing SciPy's costs more than it saves."""
    waves = np.cos(np.outer(frequencies(size), np.arange(size) + 0.5)) * math.sqrt(2 / size)
    waves[0] /= math.sqrt(2)
    return waves.astype(np.float32)


def frequencies(size: int) -> NDArray[np.float64]:
    return np.arange(size, dtype=np.float64) * (math.pi / size)


def along_axes(matrices: Sequence[Cells], cells: Cells) -> Cells:
    """Apply one matrix along each axis."""
    applied = matrices[0] @ cells
    return applied if cells.ndim == 1 else applied @ matrices[1].T


def occupied_box(cells: Cells) -> tuple[slice, ...]:
    """The smallest box that holds every cell above zero."""
    skylines = [cells] if cells.ndim == 1 else [cells.max(axis=1), cells.max(axis=0)]
    return tuple(slice(int(above[0]), int(above[-1]) + 1) for above in map(np.flatnonzero, skylines))


class Spectrum:
    """The power of each wave in a grid of counts."""

    def __init__(self, counts: Cells) -> None:
        self.counts = counts
        self.n = round(float(counts.sum(dtype=np.float64)))

    @cached_property
    def power(self) -> NDArray[np.float64]:
        amplitudes = along_axes([cosines(len(self.counts))] * self.counts.ndim, self.counts)
        return np.square((amplitudes / self.n).astype(np.float64))

    def roughness(self, orders: Sequence[int], pilot: Widths, *, without_noise: bool = False) -> float:
        """The integral of a squared derivative, of `orders` per axis, of the Gaussian estimate at `pilot`."""
        size = len(self.counts)
        squares = frequencies(size) ** 2
        kept = [squares[squares * width**2 < FADED] for width in pilot]
        gains = [s**r * np.exp(-s * width**2) for s, r, width in zip(kept, orders, pilot, strict=True)]
        total = gains[0] @ self.power[tuple(slice(len(gain)) for gain in gains)]
        found = float(total if len(gains) == 1 else total @ gains[1])
        noise = math.prod(float(gain.sum()) / size for gain in gains) / self.n
        return max(found - noise, 0.0) if without_noise else found
