"""Take a Gaussian kernel's blur back out of its estimate, without ever going negative.

Near each cell, the density is taken to be the exponential of a quadratic, of any size, shape and tilt.
Blurring such a function gives another, so the slope and curvature of the estimate's logarithm tell what it
was before. This is the closed form of the local log-quadratic likelihood estimate, and it is exact for a
normal population at any width.
"""

import numpy as np
from numpy.typing import NDArray

from flowviz.density.smoothing.spectrum import Cells, Widths

WIDEST = 16.0  # cells; differences scaled up any further would magnify rounding
ROUNDING = 1e-5  # of the greatest height; lower down, curvature is lost in single precision
BLOCK = 1 << 14  # cells at a time, to stay in the processor's cache

Field = NDArray[np.floating]


def sharpened_log(rimmed: Cells, widths: Widths, keep: float, low: float) -> Cells:
    """The logarithm of a positive estimate made with `widths`, sharpened to about `keep` times them at most.

    The outermost cells only lend their slope, and are left off. At the height `low`, half the blur stays.
    """
    few = low + ROUNDING * float(rimmed.max())
    scales = [min(width, WIDEST) for width in widths]
    rows, stride = len(rimmed) - 2, rimmed.shape[1]
    # Flat, so that a neighbour is a fixed offset away and every operand is one contiguous run.
    heights = rimmed.ravel()
    logs = np.log(heights)
    sharpened = np.empty(rows * stride, np.float32)
    for start in range(1, len(sharpened) - 1, BLOCK):
        stop = min(start + BLOCK, len(sharpened) - 1)
        here = slice(stride + start, stride + stop)
        gain = _log_gain(heights[here], _derivatives(logs, here, stride, scales), 1 - keep**2, few)
        np.add(logs[here], gain, out=sharpened[start:stop])
    return sharpened.reshape(rows, stride)[:, 1:-1].copy()


def _derivatives(logs: Field, here: slice, stride: int, scales: list[float]) -> list[Field]:
    """The slopes along x and y, the curvatures along them, and the mixed derivative, in kernel widths."""

    def moved(x: int, y: int) -> Field:
        offset = x * stride + y
        return logs[here.start + offset : here.stop + offset]

    twice = 2 * moved(0, 0)
    return [
        (moved(1, 0) - moved(-1, 0)) * (scales[0] / 2),
        (moved(0, 1) - moved(0, -1)) * (scales[1] / 2),
        (moved(1, 0) + moved(-1, 0) - twice) * scales[0] ** 2,
        (moved(0, 1) + moved(0, -1) - twice) * scales[1] ** 2,
        (moved(1, 1) + moved(-1, -1) - moved(1, -1) - moved(-1, 1)) * (scales[0] * scales[1] / 4),
    ]


def _log_gain(heights: Field, derivatives: list[Field], most: float, few: float) -> Field:
    x, y, xx, yy, xy = derivatives
    # 1 + curvature is the variance of the events under the kernel, as a share of the kernel's own.
    sharpest = np.sqrt(np.square((xx - yy) / 2) + np.square(xy)) - (xx + yy) / 2
    amount = heights * most / ((heights + few) * np.clip(sharpest, most, np.inf))
    xx, yy, xy = 1 + amount * xx, 1 + amount * yy, amount * xy
    determinant = xx * yy - xy * xy
    distance = (x * (yy * x - 2 * xy * y) + xx * y * y) / determinant
    return np.asarray(-0.5 * (np.clip(amount * distance, 0, 60) + np.log(determinant)))
