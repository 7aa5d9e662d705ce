"""Any scale in single precision, fast enough to place millions of events."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.scales.base import Scale
from flowviz.cytometry.scales.elementary import Linear


def quick_forward(scale: Scale) -> Callable[[NDArray[np.float32]], NDArray[np.float32]]:
    """`scale.forward` to about six digits, and several times faster. What is not finite becomes NaN.

    A float's first 16 bits pick one of 128 straight pieces for each power of two.
    """
    if scale == Linear():
        return lambda values: np.where(np.isfinite(values), values, np.float32(np.nan))
    intercepts, slopes = _pieces(scale)

    def forward(values: NDArray[np.float32]) -> NDArray[np.float32]:
        piece = (values.view(np.uint32) >> 16).astype(np.intp)
        return intercepts.take(piece) + slopes.take(piece) * values

    return forward


@lru_cache(maxsize=32)
def _pieces(scale: Scale) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    with np.errstate(all="ignore"):
        ends = (np.arange((1 << 16) + 1, dtype=np.uint32) << 16).view(np.float32).astype(np.float64)
        ends[np.abs(ends) < 1e-30] = 0  # subnormal numbers are slow, and as good as zero
        positions = scale.forward(ends)
        slopes = np.nan_to_num(np.diff(positions) / np.diff(ends), posinf=0, neginf=0)
        return (positions[:-1] - slopes * ends[:-1]).astype(np.float32), slopes.astype(np.float32)
