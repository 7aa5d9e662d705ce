"""The grid over all variables at once, of which only the occupied bins are stored."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.binning.sparse import Occupancy, occupy
from flowviz.density.modes.options import Progress
from flowviz.density.modes.table import Table

Floats = NDArray[np.float64]

_EVENTS_FOR_RANGE = 20_000


@dataclass(frozen=True)
class Grid:
    origin: Floats
    width: Floats
    """Zero for a constant variable."""
    cells: NDArray[np.int16]
    """(d, usable points)."""
    occupancy: Occupancy

    def bin_units(self, columns: Floats) -> Floats:
        return _bin_units(columns, self.origin, self.width)


def data_range(table: Table, progress: Progress) -> tuple[Floats, Floats]:
    """Each variable's least and greatest value, wild ones apart: those a whole span beyond the bulk."""
    few = np.sort(table.columns(table.sample(_EVENTS_FOR_RANGE, np.random.default_rng(0))), axis=1)
    trimmed = max(few.shape[1] // 500, min(3, few.shape[1] // 10))
    low, high = few[:, trimmed], few[:, -1 - trimmed]
    reach = np.where(high > low, high - low, np.inf)
    floor, ceiling = (low - reach)[:, None], (high + reach)[:, None]
    for part, columns in table.chunks():
        progress(part.start / len(table.usable))
        low = np.minimum(low, columns.min(axis=1, initial=np.inf, where=columns >= floor))
        high = np.maximum(high, columns.max(axis=1, initial=-np.inf, where=columns <= ceiling))
    return low, high


def lay_grid(
    table: Table, low: Floats, high: Floats, bins: int, shift: Floats | None, progress: Progress
) -> Grid:
    """`bins` bins from `low` to `high`, or one more if moved down by `shift`. End bins take the rest."""
    width = (high - low) / bins
    origin, last = (low, bins - 1) if shift is None else (low - shift * width, bins)
    cells = np.empty((len(low), len(table.usable)), np.int16)
    for part, columns in table.chunks():
        progress(0.5 * part.start / len(table.usable))
        cells[:, part] = _bin_units(columns, origin, width).clip(0, last)

    def reported() -> Iterator[NDArray[np.int16]]:
        for done, column in enumerate(cells):
            progress(0.5 + 0.5 * done / len(cells))
            yield column

    return Grid(origin, width, cells, occupy(reported()))


def _bin_units(columns: Floats, origin: Floats, width: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return (columns - origin[:, None]) / np.where(width > 0, width, 1)[:, None]
