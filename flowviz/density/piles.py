"""Events that share an axis's lowest or highest value: saturated, clipped or exactly zero."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

FEWEST_EVENTS = 3
SMALLEST_SHARE = 2e-4


@dataclass(frozen=True)
class Pile:
    axis: int
    side: Literal["low", "high"]
    count: int


def find_piles(positions: NDArray[np.float32]) -> tuple[tuple[Pile, ...], NDArray[np.intp]]:
    """The piles among `(d, n)` positions, and the indices of the events in any of them."""
    n = positions.shape[1]
    piles: list[Pile] = []
    piled = np.zeros(n, bool)
    for axis, row in enumerate(positions):
        low, high = row.min(), row.max()
        if low == high:
            continue
        ends: dict[Literal["low", "high"], np.float32] = {"low": low, "high": high}
        for side, end in ends.items():
            tied = row == end
            count = int(np.count_nonzero(tied))
            if count >= max(FEWEST_EVENTS, SMALLEST_SHARE * n):
                piles.append(Pile(axis, side, count))
                piled |= tied
    if piled.all():  # a channel of two values: the piles are the data
        return (), np.empty(0, np.intp)
    return tuple(piles), np.flatnonzero(piled)
