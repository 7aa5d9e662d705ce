"""Bounds for points that come without any."""

import numpy as np
from numpy.typing import NDArray

from flowviz.density.grid import Grid, Interval

LOOK = 1 << 13  # events that are enough to tell where the bulk lies
MARGIN = 0.05
CLIFF_EVENTS, CLIFF_WIDTH = 8, 0.01  # so many of the look, in this share of the span, end the events abruptly
REACH = 0.5  # of the bulk's span; events further from it are wild


def generous_bounds(values: NDArray[np.floating]) -> Interval:
    """Room for all but a few wild events, which would squash the rest."""
    look = _sorted_finite(values[:: max(1, len(values) // LOOK)])
    if len(look) == 0 or look[0] == look[-1]:
        look = _sorted_finite(values)
    if len(look) == 0:
        return 0.0, 1.0
    tail = max(len(look) // 1000, min(2, len(look) // 20))
    low, high = float(look[tail]), float(look[-1 - tail])
    if low == high:
        low, high = float(look[0]), float(look[-1])
    reach = REACH * (high - low) or _room_about(low)
    return low - reach, high + reach


def automatic_bounds(values: NDArray[np.floating]) -> Interval:
    """The values' range with a margin, cut short where a few wild events would squash the rest."""
    low, high = generous_bounds(values)
    low, high = max(low, float(np.fmin.reduce(values))), min(high, float(np.fmax.reduce(values)))
    margin = MARGIN * (high - low) or _room_about(low)
    return low - margin, high + margin


def _room_about(constant: float) -> float:
    return max(abs(constant) * MARGIN, 0.5)


def _sorted_finite(values: NDArray[np.floating]) -> NDArray[np.floating]:
    values = np.sort(values)
    return values.compress(np.isfinite(values))


def _margin(distances: NDArray[np.float32], span: float) -> float:
    """Room past one end, given ascending distances from it. A cliff inside the grid would be blurred."""
    nearest = distances[: CLIFF_EVENTS + 1]
    is_cliff = len(distances) > CLIFF_EVENTS and nearest[-1] < CLIFF_WIDTH * span
    # Tied values are a pile or a lattice, which need room to spread.
    if is_cliff and len(np.unique(nearest)) > CLIFF_EVENTS / 2:
        return float(nearest[-1]) / CLIFF_EVENTS
    return MARGIN * span


def tighten(grid: Grid, positions: NDArray[np.float32], extents: list[Interval]) -> Grid:
    """The grid cut down to the `(d, n)` positions' extents and a margin. They are moved onto it, in place.

    Placing events on generous bounds and tightening them afterwards saves a pass over the points.
    """
    bounds = []
    axes = zip(positions, extents, grid.bounds, grid.cell_widths, strict=True)
    for row, (low, high), (origin, _), cell in axes:
        look = np.sort(row[:: max(1, len(row) // LOOK)])
        below, above = _margin(look - low, high - low), _margin(high - look[::-1], high - low)
        low, high = max(low - (below or grid.size), 0), min(high + (above or grid.size), grid.size)
        row -= low
        row *= grid.size / (high - low)
        if high == grid.size:
            np.minimum(row, np.nextafter(np.float32(grid.size), np.float32(0)), out=row)
        bounds.append((origin + low * cell, origin + high * cell))
    return Grid.over(bounds, grid.size)
