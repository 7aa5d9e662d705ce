"""Separable smoothing of counts on a grid, as one matrix product per axis. Mass is mirrored at the edges."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from flowviz.density.spectrum import Cells, Widths, along_axes, cosines, frequencies

GAUSSIAN_REACH = 6.0  # standard deviations; cutting the tail here also keeps slow subnormal floats out
BAND_ROWS = 32
WIDE = 5.5  # cells; from here on a Gaussian keeps so few waves that it is cheaper to apply to them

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


class Blur:
    """Gaussian smoothing by one standard deviation per axis, in cells, to apply to several grids.

    Rounding may leave ripples of either sign, about 1e-7 of the greatest height.
    """

    def __init__(self, size: int, widths: Widths) -> None:
        self.widths = widths
        self._on_waves = min(widths) >= WIDE
        self._reaches = [math.ceil(GAUSSIAN_REACH * width) + 1 for width in widths]
        self._matrices = [
            _damped_waves(size, width)
            if self._on_waves
            else kernel_matrix(bell, GAUSSIAN_REACH * width, size, size)
            for width in widths
        ]

    def __call__(self, cells: Cells) -> Cells:
        if self._on_waves:
            return along_axes([waves.T for waves in self._matrices], along_axes(self._matrices, cells))
        for axis, (matrix, reach) in enumerate(zip(self._matrices, self._reaches, strict=True)):
            source, cells = cells, np.empty_like(cells)
            for start in range(0, len(cells), BAND_ROWS):  # only the band about the diagonal is not zero
                rows = slice(start, start + BAND_ROWS)
                band = slice(max(start - reach, 0), start + BAND_ROWS + reach)
                if axis == 0:
                    np.matmul(matrix[rows, band], source[band], out=cells[rows])
                else:
                    np.matmul(source[:, band], matrix[band, rows], out=cells[:, rows])
        return cells


def _damped_waves(size: int, width: float) -> Cells:
    """The waves that outlast the smoothing, each damped half-way, since they are applied twice."""
    exponents = (frequencies(size) * width) ** 2 / 2
    exponents = exponents[exponents < GAUSSIAN_REACH**2 / 2]
    return cosines(size)[: len(exponents)] * np.exp(-exponents / 2).astype(np.float32)[:, None]


def smooth_gaussian(counts: Cells, widths: Sequence[float]) -> Cells:
    """Smooth by one standard deviation per axis, in cells."""
    return np.maximum(Blur(len(counts), tuple(widths))(counts), 0)
