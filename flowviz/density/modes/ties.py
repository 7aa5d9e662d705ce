"""Undo digitising, clipping and copying, whose repeated values would each pass for a peak."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_BLUR_IN_STEPS = 0.35
_SMALLEST_PILE = 5
_INNER_PILE_TO_NEIGHBOURS = 5
_INNER_PILE_SHARE = 0.005
_MOST_INNER_PILES = 5
_FEWEST_TO_TELL_COPIES = 30
_PILE_TO_USUAL_COPIES = 10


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
    # Hard-edged steps would show as ripples on a line that mixes this variable with a correlated one.
    ordered += np.repeat(_BLUR_IN_STEPS * (below + above), counts) * rng.normal(size=len(column))

    piles = [(0, -1)] * int(counts[0] > counts[1]) + [(len(counts) - 1, 1)] * int(counts[-1] > counts[-2])
    piles = [pile for pile in piles if counts[pile[0]] >= _SMALLEST_PILE]
    piles += [(index, 0) for index in _inner_piles(counts)]
    value_of = np.repeat(np.arange(len(values)), counts)
    rest = np.sort(ordered[~np.isin(value_of, [index for index, _ in piles])]) if piles else ordered
    spread: Floats = ordered.copy()
    for index, side in piles:
        edge = values[index] + (above[index] if side < 0 else -below[index] if side > 0 else 0)
        edge, width = _pile_shape(edge, side, int(counts[index]), rest)
        moved = (value_of == index) | (side * (ordered - edge) > 0)
        # The pile's own value must stay within its tail, since points are labelled as they were measured.
        width = max(width, abs(edge - values[index]), below[index])
        noise = rng.normal(0, width, moved.sum())
        spread[moved] = edge + (side * np.abs(noise) if side else noise / 2)
    result = np.empty(len(column))
    result[np.argsort(column)] = spread
    return result


def blur_hairlines(column: Floats, rng: np.random.Generator) -> Floats:
    """Add noise far too slight to show on a plot, which closes the hairline gaps that electronics leave."""
    few = np.sort(column[:5000])
    extent = few[-1 - len(few) // 200] - few[len(few) // 200]
    blur = min(extent / 500, _population_width(few) / 20)
    rounding = 2e-5 * np.abs(column - few[len(few) // 2])  # smaller steps are only float32 rounding
    return np.asarray(column + np.maximum(blur, rounding) * rng.normal(size=len(column)))


def _population_width(ordered: Floats) -> float:
    """The σ of a normal population whose densest quarter is as wide as that of these sorted values."""
    quarter = max(len(ordered) // 4, 1)
    return float((ordered[quarter:] - ordered[:-quarter]).min() / 0.64)


def _inner_piles(counts: NDArray[np.intp]) -> list[int]:
    neighbours = np.maximum(counts[:-2], counts[2:])
    floor = np.maximum(_INNER_PILE_TO_NEIGHBOURS * neighbours, _INNER_PILE_SHARE * counts.sum())
    found = np.flatnonzero(counts[1:-1] > floor) + 1
    return [int(index) for index in found[np.argsort(-counts[found])][:_MOST_INNER_PILES]]


def _pile_shape(edge: float, side: int, count: int, rest: Floats) -> tuple[float, float]:
    """Where a pile's tail starts, and its width. `side` is -1 or 1 at the ends and 0 between."""
    if len(rest) < 2:
        return edge, float(np.abs(rest - edge).sum())
    population = _population_width(rest)
    beside = min(count // 2, len(rest) // 4)
    # A notch next to the pile, narrower than a population, marks a detection limit. The pile takes it in.
    edge -= side * min(population / 2, np.sort(np.abs(rest - edge))[beside])
    taken = side * (rest - edge) > 0
    reach = np.sort(np.abs(rest[~taken] - edge))[beside]
    # Wide enough to be no denser than the events beside it, but not much wider than a population.
    return edge, float(min(1.2 * (count + taken.sum()) * reach / (beside + 1), 2 * population))


def without_copies(events: Floats) -> Floats:
    """The events (d, n), in random order, less the copies that resampling or a repeated file leaves.

    A copy is no new evidence of a dip. Events count as copies where a tie in the finest variable nearly
    always means a tie in all of them, which digitising does not bring about. Large piles stay.
    """
    finest = np.count_nonzero(np.diff(np.sort(events[:, :5000], axis=1), axis=1), axis=1).argmax()
    _, first, value_of, counts = np.unique(
        events[finest], return_index=True, return_inverse=True, return_counts=True
    )
    repeats = (counts <= _PILE_TO_USUAL_COPIES * np.median(counts))[value_of]
    repeats[first] = False
    if len(first) < _FEWEST_TO_TELL_COPIES or repeats.mean() < 0.01:
        return events
    copies = (events[:, repeats] == events[:, first[value_of[repeats]]]).all(axis=0)
    steps = np.diff(events[:, first], axis=1)
    # If every variable just follows the finest one, a tie in that is a tie in all, and proves no copying.
    independent = ((steps > 0).any(axis=1) & (steps < 0).any(axis=1)).any()
    return events[:, ~repeats] if independent and copies.mean() > 0.9 else events
