"""Counts as a sum of cosines, in which smoothing and roughness are cheap. Cosines mirror at the edges."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.float32]
Widths = tuple[float, ...]  # one per axis, in grid cells

FADED = 50.0  # a wave damped by this many powers of e no longer counts
HIGHEST_ORDER = 3  # of the derivatives that an error law needs: Sophe's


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
    def power(self) -> Cells:
        return np.square(along_axes([cosines(len(self.counts))] * self.counts.ndim, self.counts) / self.n)

    def roughness(self, pilot: Widths, *, without_noise: bool = False) -> NDArray[np.float64]:
        """The integrals of the squared derivatives of the Gaussian estimate at `pilot`.

        They are indexed by the derivative's order along each axis, up to HIGHEST_ORDER.
        """
        size = len(self.counts)
        powers = _frequency_powers(size)
        kept = [powers[:, : math.ceil(math.sqrt(FADED) * size / (math.pi * width))] for width in pilot]
        gains = [k * np.exp(k[1] * -(width**2)) for k, width in zip(kept, pilot, strict=True)]
        found: NDArray[np.float64] = gains[0] @ self.power[tuple(slice(gain.shape[1]) for gain in gains)]
        if len(gains) == 2:
            found = found @ gains[1].T
        if without_noise:
            noise = reduce(np.multiply.outer, [gain.sum(axis=1) / size for gain in gains]) / self.n
            found = np.maximum(found - noise, 0.0)
        return found


@lru_cache(maxsize=4)
def _frequency_powers(size: int) -> NDArray[np.float64]:
    """A derivative of order r multiplies each wave's power by row r."""
    return frequencies(size) ** (2 * np.arange(HIGHEST_ORDER + 1)[:, None])
