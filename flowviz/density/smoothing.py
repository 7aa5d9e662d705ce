"""Separable smoothing of counts on a grid, as one matrix product per axis. Mass is mirrored at the edges."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from flowviz.density.spectrum import Cells, along_axes

GAUSSIAN_REACH = 6.0  # standard deviations; cutting the tail here also keeps slow subnormal floats out

Shape = Callable[[NDArray[np.float64]], NDArray[np.float64]]


def bell(u: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.exp(-0.5 * (GAUSSIAN_REACH * u) ** 2)


def kernel_matrix(shape: Shape, reach: float, size: int, sources: int) -> Cells:
    """The `(size, sources)` matrix that spreads each source cell over `reach` target cells each way.

    `sources` is a multiple of `size`. `shape` is the kernel from -1 to 1. Every column sums to 1.
    """
    split = sources // size
    # Any wider is just as flat; any narrower would let an event fall between two cell centres.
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


def smooth_gaussian(counts: Cells, widths: Sequence[float]) -> Cells:
    """Smooth by one standard deviation per axis, in cells."""
    size = len(counts)
    return along_axes([kernel_matrix(bell, GAUSSIAN_REACH * width, size, size) for width in widths], counts)
