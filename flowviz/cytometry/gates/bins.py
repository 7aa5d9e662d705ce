"""Counting a polygon on binned data, as FlowJo does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.cytometry.gates.checks import check_count, check_finite
from flowviz.cytometry.gates.dimensions import CHUNK
from flowviz.cytometry.scales import Floats
from flowviz.errors import FlowvizError

MAX_BINS = 1025
FURTHEST = 1 << 24  # bins from the origin to a vertex, so that products stay exact

Vertices = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Bins:
    """`count` bins along one dimension. Bin k starts at the coordinate `origin + k · width`."""

    origin: float
    width: float
    count: int

    def __post_init__(self) -> None:
        check_finite([self.origin, self.width], "The origin and the width of bins")
        check_count(self.count, 2, MAX_BINS, "bins")
        if self.width <= 0:
            raise FlowvizError(f"Bins need a width above zero, not {self.width:g}.")

    def of(self, coordinates: ArrayLike) -> Floats:
        """The numbers of the bins at `coordinates`, counted on past both ends."""
        return np.asarray(np.floor((np.asarray(coordinates) - self.origin) / self.width))

    def of_events(self, coordinates: ArrayLike) -> NDArray[np.intp]:
        """As `of`, but what lies past an end is in the bin at that end."""
        scaled = np.asarray(coordinates, np.float64) - self.origin
        scaled /= self.width
        np.fmin(np.fmax(scaled, 0, out=scaled), self.count - 1, out=scaled)
        return np.asarray(scaled.astype(np.intp))

    def stretched(self, factor: float) -> "Bins":
        """The same bins, for coordinates that are `factor` times as large."""
        return Bins(self.origin * factor, self.width * factor, self.count)


def inside_bins(vertices: Vertices, bins: tuple[Bins, ...], columns: Sequence[Floats]) -> NDArray[np.bool_]:
    """Which events lie in the `held_bins`. `columns` are their two coordinates, and NaN is outside."""
    table, held = held_bins(vertices, bins), np.empty(len(columns[0]), bool)
    for start in range(0, len(held), CHUNK):
        x, y = (column[start : start + CHUNK] for column in columns)
        places = bins[0].of_events(x) * bins[1].count + bins[1].of_events(y)
        held[start : start + CHUNK] = table.take(places) & (x == x) & (y == y)
    return held


@lru_cache(maxsize=256)
def held_bins(vertices: Vertices, bins: tuple[Bins, ...]) -> NDArray[np.bool_]:
    """Indexed [x, y]: the bins within or on the polygon whose `vertices` have moved to their own bins."""
    x, y = (
        each.of(along).clip(-FURTHEST, FURTHEST).astype(np.int64)
        for each, along in zip(bins, np.transpose(vertices), strict=True)
    )
    width, height = bins[0].count, bins[1].count
    flips, on_edge = np.zeros((width + 1, height), bool), np.zeros((width, height), bool)
    corners = list(zip(y.tolist(), x.tolist(), strict=True))
    for edge in zip(corners, corners[1:] + corners[:1], strict=True):
        (y0, x0), (y1, x1) = sorted(edge)
        rows = np.arange(max(y0, 0), min(y1 + 1, height))
        if y0 == y1:
            on_edge[max(x0, 0) : max(x1 + 1, 0), rows] = True
            continue
        left, remainder = np.divmod(x0 * (y1 - y0) + (x1 - x0) * (rows - y0), y1 - y0)
        met = (remainder == 0) & (left >= 0) & (left < width)
        on_edge[left[met], rows[met]] = True
        flips[np.minimum(np.maximum(left + 1, 0), width), rows] ^= rows < y1
    return np.asarray(np.logical_xor.accumulate(flips[:width]) | on_edge)
