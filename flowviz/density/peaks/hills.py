"""Splits smoothed counts into hills that chance cannot explain."""

import math

import numpy as np
from numpy.typing import NDArray

from flowviz.density.smoothing.separable import GAUSSIAN_REACH, bell, kernel_matrix

EVIDENCE = 4.5  # standard errors by which a summit must stand above its pass
HIGHEST_PASS = 0.8  # of the summit: with enough events, even a ripple left by rounding is significant
EMPTY = 1e-3  # smoothed events in a cell

Indices = NDArray[np.intp]


def significant_hills(counts: NDArray[np.float32], width: float) -> tuple[NDArray[np.float32], Indices]:
    """Square counts blurred by `width` cells, and the flat index of each cell's summit (-1 where empty)."""
    blur = kernel_matrix(bell, GAUSSIAN_REACH * width, len(counts), len(counts))
    heights = blur @ counts @ blur.T
    # The variance of twice the root of a height: that on level ground, or more on a thin ridge.
    squares = np.square(blur)
    level_ground = np.outer(squares.sum(axis=1), squares.sum(axis=1))
    variances = np.maximum(squares @ counts @ squares.T / np.maximum(heights, EMPTY), level_ground).ravel()
    summits = _climb(heights)
    flat = heights.ravel()
    joined: dict[int, int] = {}

    def top(summit: int) -> int:
        while summit in joined:
            summit = joined[summit]
        return summit

    for one, other, at in zip(*_passes(heights, summits), strict=True):
        one, other = top(one), top(other)
        if one == other:
            continue
        lower, higher = (one, other) if flat.item(one) < flat.item(other) else (other, one)
        peak, saddle = flat.item(lower), flat.item(at)
        error = math.sqrt(variances.item(lower) + variances.item(at))
        if saddle > HIGHEST_PASS * peak or 2 * (math.sqrt(peak) - math.sqrt(saddle)) < EVIDENCE * error:
            joined[lower] = higher
    final = np.arange(flat.size)
    final[list(joined)] = [top(summit) for summit in joined]
    summits = final[summits]
    # An island has no pass, and is measured against the empty ground around it.
    stands_out = 4 * flat[summits] >= EVIDENCE**2 * 2 * variances[summits]
    return heights, np.where(stands_out & (flat > EMPTY), summits, -1).reshape(heights.shape)


def _climb(heights: NDArray[np.float32]) -> Indices:
    """Where steepest ascent from each cell ends."""
    size = len(heights)
    padded = np.pad(heights, 1, constant_values=-1)
    best, steps = heights.copy(), np.zeros(heights.shape, np.intp)
    for i, j in np.ndindex(3, 3):
        neighbour = padded[i : i + size, j : j + size]
        np.putmask(steps, neighbour > best, (i - 1) * size + j - 1)
        np.maximum(best, neighbour, out=best)
    ends = np.arange(size * size) + steps.ravel()
    for _ in range(size.bit_length() + 2):  # each round doubles the distance climbed
        ends = ends[ends]
    return ends


def _passes(heights: NDArray[np.float32], summits: Indices) -> tuple[list[int], list[int], list[int]]:
    """Each pair of neighbouring summits and the cell of the highest pass between them, highest first."""
    flat, size = heights.ravel(), len(heights)
    owners = np.where(flat > EMPTY, summits, -1).reshape(heights.shape)
    walled = np.pad(owners, 1, constant_values=-1)
    starts, ends = [], []
    for i, j in ((0, 1), (1, -1), (1, 0), (1, 1)):
        beside = walled[1 + i : 1 + i + size, 1 + j : 1 + j + size]
        starts.append(np.flatnonzero((owners != beside) & (np.minimum(owners, beside) >= 0)))
        ends.append(starts[-1] + i * size + j)
    here, there = np.concatenate(starts), np.concatenate(ends)
    at = np.where(flat[here] < flat[there], here, there)
    order = np.argsort(-flat[at])
    one, other = summits[here[order]], summits[there[order]]
    first = np.sort(
        np.unique(np.minimum(one, other) * flat.size + np.maximum(one, other), return_index=True)[1]
    )
    return one[first].tolist(), other[first].tolist(), at[order[first]].tolist()
