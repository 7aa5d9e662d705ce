"""Separable smoothing of counts on a grid, as one matrix product per axis. Mass is mirrored at the edges."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from flowviz.density.smoothing.spectrum import Cells, Widths

GAUSSIAN_REACH = 6.0  # standard deviations; cutting the tail here also keeps slow subnormal floats out
BAND_ROWS = 32

Shape = Callable[[NDArray[np.float64]], NDArray[np.float64]]


def bell(u: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.exp(-0.5 * (GAUSSIAN_REACH * u) ** 2)


def kernel_matrix(shape: Shape, reach: float, size: int, sources: int) -> Cells:
    """The `(size, sources)` matrix that spreads each source cell over `reach` target cells each way.

    `sources` is a multiple of `size`. `shape` is the kernel from -1 to 1. Every column sums to 1.
    """
    split = sources // size
    # A kernel far wider than the grid is flat, and one under half a cell could miss every cell centre.
    reach = split * min(max(reach, 0.5), 12.0 * size)
    offsets = np.arange(-int(reach) - split - 1, int(reach) + split + 2)
    distances = np.abs(offsets + (split - 1) / 2)  # from a source's centre to a target's
    covered = np.clip(reach - distances + 0.5, 0, 1)
    weights = covered * shape(np.minimum((distances - (1 - covered) / 2) / reach, 1))
    weights /= np.bincount(offsets % split, weights)[offsets % split]
    period = np.bincount(offsets % (2 * sources), weights, 2 * sources).astype(np.float32)
    # Target t takes period[t * split - s] from source s, and period[t * split + s + 1] from its mirror image.
    direct = sliding_window_view(np.tile(period[::-1], 2)[sources:], sources)
    mirrored = sliding_window_view(period[1:], sources)
    return direct[sources - 1 :: -split][:size] + mirrored[::split]


def mirrored(indices: NDArray[np.intp], size: int) -> NDArray[np.intp]:
    """Indices beyond either end, folded back."""
    indices = indices % (2 * size)
    return np.minimum(indices, 2 * size - 1 - indices)


def mirror_rows(cells: Cells, rim: int) -> Cells:
    """A copy with `rim` mirrored rows at each end."""
    return cells.take(mirrored(np.arange(-rim, len(cells) + rim), len(cells)), axis=0)


def reach_of(width: float) -> int:
    """How many cells a Gaussian reaches each way."""
    return int(GAUSSIAN_REACH * width + 0.5)


def cells_under(width: float) -> float:
    """How many cells a Gaussian averages over along one axis, in effect."""
    return max(2 * math.sqrt(math.pi) * width, 1.0)


def blur_rows(padded: Cells, width: float) -> Cells:
    """Smooth along the first axis, using up the Gaussian's reach at each end. The result is transposed."""
    band = _band(width)
    extra = band.shape[0] - BAND_ROWS
    blurred = np.empty((padded.shape[1], len(padded) - extra), np.float32)
    for start in range(0, blurred.shape[1], BAND_ROWS):
        source = padded[start : start + BAND_ROWS + extra]
        target = blurred[:, start : start + BAND_ROWS]
        np.matmul(source.T, band[: len(source), : target.shape[1]], out=target)
    return blurred


@lru_cache(maxsize=16)
def _band(width: float) -> Cells:
    """A stretch of the smoothing matrix's diagonal, which is the same all along."""
    reach = reach_of(width)
    weights = np.exp(np.square(np.arange(-reach, reach + 1)) * (-0.5 / width**2))
    rows = np.zeros((BAND_ROWS, 2 * reach + BAND_ROWS + 1), np.float32)
    rows[:, : 2 * reach + 1] = weights / weights.sum()
    # Read as rows one shorter, the weights shift along by one in each.
    return rows.ravel()[:-BAND_ROWS].reshape(BAND_ROWS, -1).T.copy()


def blur(cells: Cells, widths: Widths) -> Cells:
    """Smooth a surface by one standard deviation per axis, in cells. O(cells · width), in matrix products."""
    for width in widths:
        cells = blur_rows(mirror_rows(cells, reach_of(width)), width)
    return cells
