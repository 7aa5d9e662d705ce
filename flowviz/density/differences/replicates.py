"""Two groups of tubes. The tube is the unit, and chance is what other contrasts of the same tubes give.

Four tubes can be split into two pairs in only three ways, so no permutation of them reaches 5 %. A rotation
test (Langsrud 2005, Statistics and Computing 15:53) draws from all weighted contrasts of the tubes instead.
It takes their variation to be normal. Where there are enough tubes, permutation must agree, and needs no
such assumption.
"""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from flowviz.density.differences.windows import LEVEL, WINDOWS, Evidence, Floats, centres, weighted_sums

FEWEST_TUBES = 2  # on each side
DRAWS = 999
CAUTION = 1.5  # times a rotation test's p-value, since tubes do not vary quite normally
ROUNDING = 1e-3  # so that the true split ties with itself, in whatever order its sums were taken
BATCH = 50  # contrasts at a time, so that they stay in the processor's cache
# A few tubes can agree by luck, so they are never taken to vary by less than these standard deviations.
LEAST_CHANGE = 0.1  # of a population's share
LEAST_SHIFT = 0.01  # of the axis
LEAST_SCORE = 5  # guards against tubes that are not alike in their noise, which rotation assumes
LEAST_SCORE_OF_PAIRS = 7  # for a group of two tubes, which too often stray together
CUSHION = 0.5  # events added to each window, since the root of a count near zero is biased
FEWEST_EVENTS = 2  # in a window that is scored, over all tubes


class _Scorer:
    """Scores one set of windows for any contrast of the tubes, on the square roots of their shares."""

    def __init__(self, weights: Floats, counts: Floats, contrast: Floats) -> None:
        totals = counts.sum(axis=(1, 2), keepdims=True)
        sums = weighted_sums(weights, counts)
        roots = np.sqrt(sums / totals + CUSHION * np.mean(1 / totals))
        mean, self.size = roots.mean(axis=0), len(weights)
        self.scored = np.flatnonzero(sums.sum(axis=0) >= FEWEST_EVENTS)
        counting = weighted_sums(weights**2, (counts / totals).mean(axis=0)) / (4 * np.mean(roots**2, axis=0))
        slopes = sum(each**2 for each in np.gradient(mean, 1 / self.size))
        handling = (LEAST_CHANGE * mean / 2) ** 2 + LEAST_SHIFT**2 * slopes
        self.handling = handling.ravel()[self.scored]
        self.counting = counting.ravel()[self.scored] * np.sum(contrast**2 / totals.ravel())
        self.departures = (roots - mean).reshape(len(counts), -1).take(self.scored, axis=1)
        self.squares = np.sum(self.departures**2, axis=0)

    def scores(self, contrasts: Floats) -> Floats:
        """A moderated t in each window, for `(draws, tubes)` contrasts of unit length that sum to zero."""
        effects = contrasts @ self.departures
        variances = (self.squares - effects**2) / (len(self.departures) - 2)
        # The whole map says how many times the least variation these tubes show.
        weights = 1 / (self.handling + self.counting)
        times = (variances - self.counting) @ weights / max(float(self.handling @ weights), 1e-12)
        expected = self.counting + np.maximum(times, 1)[:, None] * self.handling
        return np.asarray(effects / np.sqrt(np.maximum(variances, expected)))

    def map_of(self, contrast: Floats) -> Floats:
        scores = np.zeros((self.size, self.size), np.float32)
        scores.flat[self.scored] = self.scores(contrast[None])[0]
        return scores


def between_groups(first: Sequence[Floats], second: Sequence[Floats]) -> Evidence:
    """Compare two groups of at least `FEWEST_TUBES`, given each tube's `(CELLS, CELLS)` counts."""
    counts = np.array([*first, *second])
    contrast = _contrasts(np.repeat([[0.0, 1.0]], [len(first), len(second)], axis=1))[0]
    scorers = [_Scorer(weights, counts, contrast) for weights in WINDOWS]
    rng = np.random.default_rng(0)
    by_chance = _largest(scorers, rng.standard_normal((round(CAUTION * DRAWS), len(counts))))[-DRAWS:]
    # Between equal groups, each split has a mirror image with the same score.
    if math.comb(len(counts), len(second)) * LEVEL > 1 + (len(first) == len(second)):
        permuted = _largest(scorers, _splits(len(counts), len(second), rng)) * (1 + ROUNDING)
        by_chance = np.maximum(by_chance, np.quantile(permuted, centres(DRAWS), method="inverted_cdf"))
    least = LEAST_SCORE_OF_PAIRS if min(len(first), len(second)) == 2 else LEAST_SCORE
    return Evidence(tuple(each.map_of(contrast) for each in scorers), np.maximum(by_chance, least))


def _largest(scorers: Sequence[_Scorer], rows: np.ndarray) -> Floats:
    """The map's largest score under the contrast of each row, ascending."""
    largest = [
        np.max([np.abs(each.scores(batch)).max(axis=1, initial=0) for each in scorers], axis=0)
        for batch in np.split(_contrasts(rows), range(BATCH, len(rows), BATCH))
    ]
    return np.sort(np.concatenate(largest))


def _splits(tubes: int, chosen: int, rng: np.random.Generator) -> np.ndarray:
    """Rows that mark `chosen` of the tubes: every way to do so, or `DRAWS` of them."""
    if math.comb(tubes, chosen) > DRAWS:
        return rng.permuted(np.tile(np.arange(tubes) < chosen, (DRAWS, 1)), axis=1)
    return np.array([np.isin(np.arange(tubes), each) for each in combinations(range(tubes), chosen)])


def _contrasts(rows: np.ndarray) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True), np.float32)
