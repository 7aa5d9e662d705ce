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

Field = NDArray[np.floating]


def footprint(widths: Widths) -> float:
    """The number of cells that a Gaussian kernel averages over, in effect."""
    return math.prod(max(2 * math.sqrt(math.pi) * width, 1.0) for width in widths)


def sharpen(blurred: Cells, widths: Widths, keep: float) -> Cells:
    """Sharpen a positive estimate made with `widths`, to no finer than about `keep` times them."""
    slopes, curvatures, twist = _log_derivatives(blurred, widths)
    # 1 + curvature is the variance of the events under the kernel, as a share of the kernel's own.
    if twist is None:
        sharpest = -curvatures[0]
    else:
        xx, yy = curvatures
        sharpest = (np.sqrt(np.square(xx - yy) + np.square(2 * twist)) - xx - yy) / 2
    few = FEW_EVENTS / footprint(widths) + ROUNDING * float(blurred.max())
    most = 1 - keep**2
    amount = blurred / (blurred + few) * (most / np.maximum(sharpest, most))
    variances = [1 + amount * curvature for curvature in curvatures]
    if twist is None:
        determinant, distance = variances[0], np.square(slopes[0])
    else:
        (x, y), (xx, yy), xy = slopes, variances, amount * twist
        determinant, distance = xx * yy - xy * xy, x * (yy * x - 2 * xy * y) + xx * y * y
    exponent = np.maximum(-0.5 * amount * distance / determinant, -30)
    return np.asarray(blurred * np.exp(exponent) / np.sqrt(determinant), np.float32)


def _log_derivatives(blurred: Cells, widths: Widths) -> tuple[list[Field], list[Field], Field | None]:
    """Per axis the slope and the curvature of the logarithm, and its mixed derivative, in kernel widths."""
    steps = [min(max(round(width / STEPS_PER_WIDTH), 1), len(blurred)) for width in widths]
    scales = [min(width / step, 2.0 * STEPS_PER_WIDTH) for width, step in zip(widths, steps, strict=True)]
    logs = np.pad(np.log(blurred), [(step, step) for step in steps], mode="symmetric")

    def moved(*by: int) -> Cells:
        ends = zip(by, steps, logs.shape, strict=True)
        return logs[tuple(slice((1 + b) * step, side - (1 - b) * step) for b, step, side in ends)]

    twice = 2 * moved(*[0] * len(steps))
    slopes: list[Field] = []
    curvatures: list[Field] = []
    for unit, scale in zip(np.eye(len(steps), dtype=int), scales, strict=True):
        after, before = moved(*unit), moved(*-unit)
        slopes.append((after - before) * (scale / 2))
        curvatures.append((after + before - twice) * scale**2)
    if len(steps) == 1:
        return slopes, curvatures, None
    twist = moved(1, 1) + moved(-1, -1) - moved(1, -1) - moved(-1, 1)
    return slopes, curvatures, twist * (math.prod(scales) / 4)
