"""Separable smoothing of counts on a grid, as one matrix product per axis."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

REACH = 6.0  # standard deviations; cutting the tail here also keeps slow subnormal floats out


def gaussian_matrix(size: int, width: float) -> NDArray[np.float32]:
    """The symmetric matrix that smooths `size` cells by `width` cells, reflected at both ends."""
    width = min(width, 2.0 * size)  # any wider is just as flat
    offsets = np.arange(-int(REACH * width), int(REACH * width) + 1)
    weights = np.exp(-0.5 * (offsets / width) ** 2)
    period = np.bincount(offsets % (2 * size), weights / weights.sum(), 2 * size).astype(np.float32)
    direct = sliding_window_view(np.concatenate([period[size + 1 :], period[:size]]), size)[::-1]
    mirrored = sliding_window_view(period[1:], size)
    return direct + mirrored


def smooth_gaussian(counts: NDArray[np.float32], widths: Sequence[float]) -> NDArray[np.float32]:
    """Smooth by one standard deviation per axis, in cells. No mass leaves the grid."""
    smoothed = gaussian_matrix(len(counts), widths[0]) @ counts
    return smoothed if counts.ndim == 1 else smoothed @ gaussian_matrix(len(counts), widths[1])
