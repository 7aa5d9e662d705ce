"""Take a Gaussian kernel's blur back out of its estimate, without ever going negative.

Near each cell, the density is taken to be the exponential of a quadratic, of any size, shape and tilt.
Blurring such a function gives another, so the slope and curvature of the estimate's logarithm tell what it
was before. This is the closed form of the local log-quadratic likelihood estimate, and it is exact for a
normal population at any width.
"""

import math

import numpy as np
from numpy.typing import NDArray

from flowviz.density.spectrum import Cells, Widths

STEPS_PER_WIDTH = 3  # differences taken any closer would magnify rounding
FEW_EVENTS = 3.0  # under one kernel; with this many, half of the blur is taken out
ROUNDING = 1e-5  # of the greatest height; lower down, curvature is lost in single precision
BLOCK = 1 << 14  # cells at a time, to stay in the processor's cache

Field = NDArray[np.floating]


def footprint(widths: Widths) -> float:
    """The number of cells that a Gaussian kernel averages over, in effect."""
    return math.prod(max(2 * math.sqrt(math.pi) * width, 1.0) for width in widths)


def sharpen(blurred: Cells, widths: Widths, keep: float) -> Cells:
    """Sharpen a positive estimate made with `widths`, to no finer than about `keep` times them."""
    few = FEW_EVENTS / footprint(widths) + ROUNDING * float(blurred.max())
    if blurred.ndim == 1:  # a curve is a surface that is level along its second axis
        return _sharpen_surface(blurred[:, None], (widths[0], 1.0), keep, few)[:, 0]
    return _sharpen_surface(blurred, widths, keep, few)


def _sharpen_surface(blurred: Cells, widths: Widths, keep: float, few: float) -> Cells:
    steps = [min(max(round(width / STEPS_PER_WIDTH), 1), len(blurred)) for width in widths]
    scales = [min(width / step, 2.0 * STEPS_PER_WIDTH) for width, step in zip(widths, steps, strict=True)]
    padded = np.pad(blurred, [(steps[0] + 1,) * 2, (steps[1],) * 2], mode="symmetric")
    rows, stride = len(blurred), padded.shape[1]
    # Flat, so that a neighbour is a fixed offset away and every operand is one contiguous run.
    heights, first = padded.ravel(), (steps[0] + 1) * stride
    logs = np.log(heights)
    sharpened = np.empty(rows * stride, np.float32)
    for start in range(0, len(sharpened), BLOCK):
        block = sharpened[start : start + BLOCK]
        here = slice(first + start, first + start + len(block))
        derivatives = _derivatives(logs, here, (steps[0] * stride, steps[1]), scales)
        block[:] = _unblur(heights[here], derivatives, 1 - keep**2, few)
    return sharpened.reshape(rows, stride)[:, steps[1] : -steps[1]].copy()


def _derivatives(logs: Field, here: slice, offsets: tuple[int, int], scales: list[float]) -> list[Field]:
    """The slopes along x and y, the curvatures along them, and the mixed derivative, in kernel widths."""

    def moved(x: int, y: int) -> Field:
        offset = x * offsets[0] + y * offsets[1]
        return logs[here.start + offset : here.stop + offset]

    twice = 2 * moved(0, 0)
    return [
        (moved(1, 0) - moved(-1, 0)) * (scales[0] / 2),
        (moved(0, 1) - moved(0, -1)) * (scales[1] / 2),
        (moved(1, 0) + moved(-1, 0) - twice) * scales[0] ** 2,
        (moved(0, 1) + moved(0, -1) - twice) * scales[1] ** 2,
        (moved(1, 1) + moved(-1, -1) - moved(1, -1) - moved(-1, 1)) * (scales[0] * scales[1] / 4),
    ]


def _unblur(heights: Field, derivatives: list[Field], most: float, few: float) -> Field:
    x, y, xx, yy, xy = derivatives
    # 1 + curvature is the variance of the events under the kernel, as a share of the kernel's own.
    sharpest = np.sqrt(np.square((xx - yy) / 2) + np.square(xy)) - (xx + yy) / 2
    amount = heights * most / ((heights + few) * np.clip(sharpest, most, np.inf))
    xx, yy, xy = 1 + amount * xx, 1 + amount * yy, amount * xy
    determinant = xx * yy - xy * xy
    distance = (x * (yy * x - 2 * xy * y) + xx * y * y) / determinant
    return np.asarray(heights * np.exp(np.clip(-0.5 * amount * distance, -30, 0)) / np.sqrt(determinant))
