"""Where the tubes of two sides differ on a plane, from the counts that their maps are made of."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.projection import GRID, Projection
from flowviz.density.differences.finding import Differences, compare_counts
from flowviz.density.differences.regions import mean_shares
from flowviz.density.grid import Interval


@dataclass(frozen=True, eq=False)
class Counted:
    """What a comparison keeps of a tube's `Projection`, which is far larger."""

    counts: NDArray[np.float32]  # with the piled events
    bounds: tuple[Interval, ...]

    @classmethod
    def of(cls, projection: Projection) -> "Counted":
        binned = projection.binned
        return cls(binned.counts + binned.piled_counts, binned.grid.bounds)


@dataclass(frozen=True, eq=False)
class Compared:
    """Each pair is for the first side, then the second."""

    regions: Differences
    bounds: tuple[Interval, ...]
    shares: tuple[NDArray[np.float64], ...]  # of a tube's events, in each cell of the grid
    events: tuple[int, ...]
    tubes: tuple[int, ...]


def compare(a: Sequence[Counted], b: Sequence[Counted], replicated: bool) -> Compared:
    """All the tubes must have been counted on one locked plane."""
    bounds = a[0].bounds
    sides = [[tube.counts for tube in side] for side in (a, b)]
    edges = np.array([np.linspace(low, high, GRID + 1) for low, high in bounds])
    return Compared(
        compare_counts(sides[0], sides[1], edges, replicated),
        bounds,
        tuple(map(mean_shares, sides)),
        tuple(sum(int(counts.sum(dtype=np.float64)) for counts in side) for side in sides),
        (len(a), len(b)),
    )
