"""Events that share an axis's lowest or highest value: saturated, clipped or exactly zero."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

FEWEST_EVENTS = 3
SMALLEST_SHARE = 2e-4
TOWERING = 1.5  # times the next value's count; any less is just the last step of digitised data
PLAIN_SHARE = 0.25  # of the events; so many on one end value are a pile, even if not TOWERING
ON_THE_BOUND = 1e-3  # cells


@dataclass(frozen=True)
class Pile:
    axis: int
    side: Literal["low", "high"]
    count: int


def find_piles(
    positions: NDArray[np.float32], counts: NDArray[np.int64]
) -> tuple[tuple[Pile, ...], NDArray[np.intp]]:
    """The piles among `(d, n)` positions, and the indices of the events in any of them."""
    ndim, n = positions.shape
    fewest = max(FEWEST_EVENTS, SMALLEST_SHARE * n)
    piles: list[Pile] = []
    members = []
    for axis, row in enumerate(positions):
        marginal = counts if ndim == 1 else counts.sum(axis=1 - axis)
        end_cells = marginal[np.flatnonzero(marginal)[[0, -1]]]
        sides: tuple[Literal["low", "high"], ...] = ("low", "high")
        for side, in_cell, extreme in zip(sides, end_cells, (np.min, np.max), strict=True):
            if in_cell < fewest:
                continue
            end = extreme(row)
            tied = row == end
            count = int(np.count_nonzero(tied))
            if not fewest <= count < n:
                continue
            plain = min(end, len(counts) - end) < ON_THE_BOUND or count > PLAIN_SHARE * n
            if plain or count > TOWERING * np.count_nonzero(row == extreme(row[~tied])):
                piles.append(Pile(axis, side, count))
                members.append(tied)
    piled = np.flatnonzero(np.logical_or.reduce(members))
    if len(piled) == n:  # a channel of two values: the piles are the data
        return (), np.empty(0, np.intp)
    return tuple(piles), piled
