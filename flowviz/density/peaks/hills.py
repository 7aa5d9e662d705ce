"""The valley test: a hill is real if every way from it to higher ground dips more than chance allows."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from flowviz.density.peaks.chance import whole_map_p
from flowviz.density.peaks.counts import coarser, finer
from flowviz.density.smoothing.separable import GAUSSIAN_REACH, bell, kernel_matrix
from flowviz.density.smoothing.spectrum import Cells

# Cells per axis and the blur in those cells, sharpest first. Less blur breaks a slanting ridge into beads.
LOOKS = ((128, 1.3), (64, 1.3), (32, 1.3), (32, 2.4))
TRIES = 150.0
HIGHEST_PASS = 0.8  # of the summit: with enough events, even a ripple left by rounding is significant
MOST_FLATTENING = 4.0
OVERFILL = 1.6  # the power of the flattening by which a pass is raised, since the grid hides some of it
EMPTY = 1e-3  # smoothed events in a cell

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Hill:
    summit: tuple[float, float]  # as fractions of the axes
    p_value: float
    footing: float  # the height of its pass to higher ground, over its own; 0 if it has none


@dataclass(frozen=True, eq=False)
class Landscape:
    hills: list[Hill]
    owners: Indices  # for each cell, its hill's place in the list, or -1
    relative: Cells  # each cell's height, over that of its hill's summit


@dataclass(frozen=True, eq=False)
class _Look:
    """Counts under one blur."""

    heights: Cells
    variances: Cells  # of twice the root of each height
    flattening: Cells  # how many times higher a ridge through each cell would stand without the blur
    is_sharpest: bool

    def pass_height(self, summit: int, at: int) -> float:
        """Blur lowers a ridge most where it is thinnest. That valley is not the events', so it is filled.

        A wide blur also raises the bends of a thin ridge, so it gives the summit no such credit.
        """
        lift = self._near(at) / self._near(summit) if self.is_sharpest else self.flattening.item(at)
        return float(self.heights.item(at) * max(lift, 1) ** OVERFILL)

    def _near(self, cell: int) -> float:
        """The most flattening beside a cell, since a pass may lie just off the ridge's crest."""
        i, j = divmod(cell, len(self.heights))
        return float(self.flattening[max(i - 1, 0) : i + 2, max(j - 1, 0) : j + 2].max())

    def drop(self, summit: int, at: int, height: float) -> float:
        """Standard errors by which a summit stands above a pass of this `height`, `at` a cell."""
        error = math.sqrt(self.variances.item(summit) + self.variances.item(at))
        return 2 * (math.sqrt(self.heights.item(summit)) - math.sqrt(height)) / error


def find_hills(counts: Cells, level: float) -> Landscape:
    """The hills of square counts, real at this `level`. A wider blur adds only those with no known summit."""
    finest = min(LOOKS[0][0], len(counts))
    counts = coarser(counts, finest)
    found = Landscape([], np.full(counts.shape, -1), np.zeros(counts.shape, np.float32))
    summits: list[int] = []
    looks = [_look(coarser(counts, min(n, finest)), width, (n, width) == LOOKS[0]) for n, width in LOOKS]
    for look in [*map(_steadied, looks, looks[1:]), looks[-1]]:
        size = len(look.heights)
        owners, hills = _real_hills(look, level)
        wide, heights = finer(owners, finest), finer(look.heights, finest)
        holders = wide.flat[summits].tolist()
        for index, (hill, holder) in enumerate(zip(found.hills, holders, strict=True)):
            if holder in hills and holders.count(holder) == 1:  # the same hill, perhaps more plainly
                found.hills[index] = replace(hill, p_value=min(hill.p_value, hills[holder][0]))
        for summit in sorted(set(hills) - set(holders)):
            own = wide == summit
            found.owners[own] = len(summits)
            found.relative[own] = heights[own] / look.heights.flat[summit]
            summits.append(int(np.argmax(found.relative * own)))
            i, j = divmod(summit, size)
            found.hills.append(Hill(((i + 0.5) / size, (j + 0.5) / size), *hills[summit]))
    return found


def _look(counts: Cells, width: float, is_sharpest: bool) -> _Look:
    blur = kernel_matrix(bell, GAUSSIAN_REACH * width, len(counts), len(counts))
    heights = np.maximum(blur @ counts @ blur.T, 0)
    # The variance is that on level ground, or more on a thin ridge.
    squares = np.square(blur)
    level_ground = np.outer(squares.sum(axis=1), squares.sum(axis=1))
    variances = np.maximum(squares @ counts @ squares.T / np.maximum(heights, EMPTY), level_ground)
    # Squared weights are a blur √2 times narrower, so the same ratio tells how thin the ridge is.
    kept = np.maximum(2 * np.square(level_ground / variances) - 1, MOST_FLATTENING**-2)
    return _Look(heights, variances, kept**-0.5, is_sharpest)


def _steadied(look: _Look, wider: _Look) -> _Look:
    """A blur twice as wide tells a ridge's thinness from more events, and so is seldom misled by a gap."""
    implied = np.sqrt(1 + (np.square(finer(wider.flattening, len(look.heights))) - 1) / 4)
    return replace(look, flattening=implied if look.is_sharpest else np.maximum(look.flattening, implied))


def _real_hills(look: _Look, level: float) -> tuple[Indices, dict[int, tuple[float, float]]]:
    """The flat index of each cell's summit (-1 where empty), and each real summit's p-value and footing."""
    summits, flat = _climb(look.heights), look.heights.ravel()
    joined: dict[int, int] = {}
    parted: dict[int, tuple[float, float]] = {}

    def top(summit: int) -> int:
        while summit in joined:
            summit = joined[summit]
        return summit

    for one, other, at in zip(*_passes(look.heights, summits), strict=True):
        one, other = top(one), top(other)
        if one == other:
            continue
        lower, higher = (one, other) if flat.item(one) < flat.item(other) else (other, one)
        footing, p_value = flat.item(at) / flat.item(lower), 1.0
        if whole_map_p(look.drop(lower, at, flat.item(at)), TRIES) <= level:
            height = look.pass_height(lower, at)
            footing, p_value = height / flat.item(lower), whole_map_p(look.drop(lower, at, height), TRIES)
        if footing > HIGHEST_PASS or p_value > level:
            joined[lower] = higher
        else:
            parted.setdefault(lower, (p_value, footing))
    final = np.arange(flat.size)
    final[list(joined)] = [top(summit) for summit in joined]
    summits = np.where(flat > EMPTY, final[summits], -1)
    hills = {}
    for summit in np.unique(summits[summits >= 0]).tolist():
        # An island has no pass, and is measured against the empty ground around it.
        alone = math.sqrt(2 * flat.item(summit) / look.variances.item(summit))
        p_value, footing = parted.get(summit) or (whole_map_p(alone, TRIES), 0.0)
        if p_value <= level:
            hills[summit] = p_value, footing
    return summits.reshape(look.heights.shape), hills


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
