"""Bounds for points that come without any."""

import numpy as np
from numpy.typing import NDArray

from flowviz.density.grid import Interval

LOOK = 1 << 14  # events that are enough to tell where the bulk lies
MARGIN = 0.05


def automatic_bounds(values: NDArray[np.floating]) -> Interval:
    """The values' range with a margin, cut short where a few wild events would squash the rest."""
    look = values[:: max(1, len(values) // LOOK)]
    look = look[np.isfinite(look)]
    if len(look) == 0:
        look = values[np.isfinite(values)]
    if len(look) == 0:
        return 0.0, 1.0
    tail = max(len(look) // 1000, min(2, len(look) // 20))
    bulk_low, bulk_high = (float(v) for v in np.sort(look)[[tail, -1 - tail]])
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if bulk_high > bulk_low:
        reach = (bulk_high - bulk_low) / 2
        low, high = max(low, bulk_low - reach), min(high, bulk_high + reach)
    elif not np.isfinite(high - low):
        low, high = float(look.min()), float(look.max())
    margin = MARGIN * (high - low) or max(abs(low) * MARGIN, 0.5)
    return low - margin, high + margin
