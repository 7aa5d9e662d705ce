"""Undo digitising and clipping, whose repeated values would each pass for a peak."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_SMALLEST_PILE = 5
_INNER_PILE_TO_NEIGHBOURS = 5
_INNER_PILE_SHARE = 0.005
_MOST_INNER_PILES = 5


def spread_ties(column: Floats, rng: np.random.Generator) -> Floats:
    """A copy of a column that has at least two distinct values, with its repeated values spread out.

    A digitised value is spread over its step. A pile at either end (zeros, saturation) becomes the tail that
    clipping would have removed. So a pile stands as a peak only if a real gap parts it from the rest.
    """
    values, counts = np.unique(column, return_counts=True)
    if counts.max() < 3:
        return column
    gaps = np.diff(values)
    if len(values) == 2:  # two classes, not a measurement
        return column + rng.normal(0, gaps[0] / 20, len(column))

    before, after = np.concatenate([gaps[:1], gaps]), np.concatenate([gaps, gaps[-1:]])
    # The value beside a wide gap must not be smeared across it.
    before[0], after[-1] = min(gaps[0], 2 * gaps[1]), min(gaps[-1], 2 * gaps[-2])
    below, above = np.minimum(before / 2, after), np.minimum(after / 2, before)
    ordered = np.repeat(values - below, counts) + np.repeat(below + above, counts) * rng.random(len(column))

    ends = np.cumsum(counts)
    piles = [(index, side) for index, side in ((0, -1), (-1, 1)) if counts[index] > counts[index - side]]
    piles += [(index, 0) for index in _inner_piles(counts)]
    spread = ordered.copy()
    for index, side in piles:
        if counts[index] >= _SMALLEST_PILE:
            pile = slice(ends[index] - counts[index], ends[index])
            rest = np.sort(np.delete(ordered, pile))
            start = values[index] + (above[index] if side < 0 else -below[index] if side > 0 else 0)
            noise = rng.normal(0, _pile_width(start, counts[index], rest), counts[index])
            spread[pile] = start + (side * np.abs(noise) if side else noise / 2)
    result = np.empty_like(spread)
    result[np.argsort(column)] = spread
    return result


def _inner_piles(counts: NDArray[np.intp]) -> list[int]:
    neighbours = np.maximum(counts[:-2], counts[2:])
    floor = np.maximum(_INNER_PILE_TO_NEIGHBOURS * neighbours, _INNER_PILE_SHARE * counts.sum())
    found = np.flatnonzero(counts[1:-1] > floor) + 1
    return [int(index) for index in found[np.argsort(-counts[found])][:_MOST_INNER_PILES]]


def _pile_width(position: float, count: int, rest: Floats) -> float:
    """Wide enough to be no denser than the events beside it, but no wider than a population of the rest."""
    beside = min(count // 2, len(rest) // 4)
    reach = np.partition(np.abs(rest - position), beside)[beside]
    quarter = max(len(rest) // 4, 1)
    population = (rest[quarter:] - rest[:-quarter]).min() / 0.64  # a normal's densest quarter spans 0.64 σ
    return float(min(1.2 * count * reach / (beside + 1), 2 * population))
