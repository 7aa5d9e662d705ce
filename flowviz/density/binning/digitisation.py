"""Undo the picket fence of digitised data: a recorded value stands for the values that round to it.

Each value that many events share is spread in a triangle that reaches its neighbours on either side. The
triangles join into an unbroken line however the step varies along the axis. Other events stay put.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.smoothing.spectrum import Cells

LOOK = 1 << 13  # events that are enough to find the shared values
GOLDEN_RATIO = (1 + 5**0.5) / 2
FINEST_STEP = 1 / 16  # cells; a finer lattice leaves no trace on the grid
COARSEST_STEP = 1 / 8  # of the plot; values further apart are categories, not roundings
MOST_UNEVEN = 2.0  # ratio of the steps on a value's two sides: 1, 2, 3 on a log axis have 1.7
SPIKE_SHARE = 0.005  # of the events, on one value that towers over its neighbours
SPIKE_HEIGHT = 10
SPIKE_REACH = 1 / 40  # of the plot: how far such a value, or a category, is spread


@dataclass(frozen=True)
class Lattice:
    """The distinct values on one axis, and how far each is spread. Lengths are shares of the plot."""

    values: NDArray[np.float64]
    counts: NDArray[np.intp]
    down: NDArray[np.float64]  # zero for a value that stays put
    up: NDArray[np.float64]

    @property
    def typical_step(self) -> float:
        """The step that nine in ten events do not exceed."""
        steps = np.repeat((self.down + self.up) / 2, self.counts)
        return float(np.quantile(steps, 0.9))

    def spread_at_end(self, side: str) -> float:
        """The standard deviation of the triangle on the "low" or the "high" value."""
        return float(self.up[0] if side == "low" else self.down[-1]) / 6**0.5

    def matrix(self, size: int) -> Cells:
        """The `(size, size)` matrix that spreads counts along this axis. Every column sums to 1."""
        moved = self.up > 0
        value, down, up = (size * array[moved] for array in (self.values, self.down, self.up))
        first = np.floor(value - down).astype(np.intp)
        lengths = np.floor(value + up).astype(np.intp) - first + 1
        owner = np.repeat(np.arange(len(value)), lengths)
        target = first[owner] + np.arange(len(owner)) - (np.cumsum(lengths) - lengths)[owner]
        offsets = target + np.array([[0], [1]]) - value[owner]
        down, up = down[owner], up[owner]
        rising, falling = np.clip(1 + offsets / down, 0, 1), np.clip(1 - offsets / up, 0, 1)
        start, end = (down * rising**2 - up * falling**2) / (down + up)
        mirrored = np.minimum(np.maximum(target, -1 - target), 2 * size - 1 - target)
        homes = (self.values * size).astype(np.intp)
        totals = np.bincount(homes, self.counts, size)
        shares = self.counts / np.maximum(totals[homes], 1)
        matrix = np.zeros((size, size), np.float32)
        np.fill_diagonal(matrix, np.bincount(homes[~moved], shares[~moved], size) + (totals == 0))
        np.add.at(matrix, (mirrored, homes[moved][owner]), (end - start) * shares[moved][owner])
        return matrix


def look_at(positions: NDArray[np.float32]) -> NDArray[np.float32]:
    """Some of the `(d, n)` positions, at uneven steps, so that no rhythm in their order can mislead."""
    n = positions.shape[1]
    if n <= 2 * LOOK:  # any closer, two steps could land on one event and make it look tied
        return positions
    steps = np.arange(LOOK)
    chosen: NDArray[np.intp] = ((steps + steps * GOLDEN_RATIO % 1) * (n / LOOK)).astype(np.intp)
    return positions.take(chosen, axis=1)


def find_lattice(
    positions: NDArray[np.float32], size: int, piled_sides: Collection[str], coarsest: float = COARSEST_STEP
) -> Lattice | None:
    """The lattice behind a sample of one axis's positions, or None where they are continuous.

    A pile, on the "low" or "high" side, only marks where its neighbour's step ends. Values that are more
    than `coarsest` of the plot apart are categories.
    """
    values, counts = np.unique(positions, return_counts=True)
    for side in piled_sides:
        counts[0 if side == "low" else -1] = 0
    if len(values) < 2 or counts.max() < 3:
        return None
    places = values.astype(np.float64) / size
    gaps = np.pad(np.diff(places), 1, mode="edge")
    down = np.minimum(gaps[:-1], MOST_UNEVEN * gaps[1:])
    up = np.minimum(gaps[1:], MOST_UNEVEN * gaps[:-1])
    neighbours = np.pad(counts, 1, mode="reflect")
    beside = np.maximum(neighbours[:-2], neighbours[2:])
    steps = np.maximum(down, up)
    shared = (counts + beside > 3) & (steps > FINEST_STEP / size)
    towering = counts > np.maximum(SPIKE_SHARE * len(positions), SPIKE_HEIGHT * beside)
    spike = towering | (shared & (steps > coarsest))
    rounded = shared & ~spike
    if not (rounded | spike).any():
        return None
    down, up = (np.maximum(side * rounded, SPIKE_REACH * spike) for side in (down, up))
    return Lattice(places, counts, down, up)
