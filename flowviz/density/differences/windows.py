"""The Gaussian windows in which cells are compared, and what a test finds in them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

FINE = 256  # cells for each axis, on which events are counted and regions are drawn
CELLS = 128  # cells for each axis, on which the tests run
REACH = 3  # standard deviations, beyond which a window has no weight
LEVEL = 0.05  # the chance of any false region on a whole map


def centres(size: int) -> NDArray[np.float64]:
    """Of so many equal cells, as fractions of the axis."""
    return (np.arange(size) + 0.5) / size


def gaussian(size: int, cells: int, width: float) -> Floats:
    """The weight, at most 1, that each of `size` evenly spaced windows gives to each of so many `cells`."""
    distances = np.abs(centres(size)[:, None] - centres(cells)) / width
    return np.where(distances < REACH, np.exp(-(distances**2) / 2), 0).astype(np.float32)


def weighted_sums(weights: Floats, counts: Floats) -> Floats:
    """`(..., cells, cells)` counts, summed with the same weights along both axes."""
    return weights @ counts @ weights.T


def coarse(counts: NDArray[np.number]) -> Floats:
    """`(FINE, FINE)` counts on the tests' grid."""
    split = FINE // CELLS
    return np.asarray(counts.reshape(CELLS, split, CELLS, split).sum(axis=(1, 3)), np.float32)


# Each set of windows has a standard deviation of 1 / size of the axis, and they stand that far apart.
SIZES = (80, 40, 20, 10)
WINDOWS = tuple(gaussian(size, CELLS, 1 / size) for size in SIZES)


@dataclass(frozen=True, eq=False)
class Evidence:
    scores: tuple[Floats, ...]  # for each of `WINDOWS`; positive where the second side has more
    by_chance: Floats  # the map's largest absolute score in each draw with no true difference, ascending

    @property
    def threshold(self) -> float:
        """A score beyond this has a p-value under `LEVEL`."""
        return float(self.by_chance[1 - round(LEVEL * (len(self.by_chance) + 1))])

    def p_value(self, score: float) -> float:
        """The chance of so large a score anywhere on the map."""
        return float(1 + np.count_nonzero(self.by_chance >= score)) / (1 + len(self.by_chance))
