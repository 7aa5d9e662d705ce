"""Two single tubes. The cell is the unit, and chance is what reshuffling cells between the tubes gives."""

import numpy as np
from numpy.typing import NDArray

from flowviz.density.differences.windows import CELLS, WINDOWS, Evidence, Floats, weighted_sums

RESHUFFLES = 199
BATCH = 25  # reshuffles at a time, so that they stay in the processor's cache
FEWEST_EVENTS = 2  # in a window that is scored
EVEN_SPREAD = 2  # Σw / Σw² over events that are spread evenly under a Gaussian window
_TINY = np.float32(1e-12)


class _Scorer:
    """Scores one set of windows, for any way of dealing the `pooled` events to the two tubes."""

    def __init__(self, weights: Floats, pooled: Floats) -> None:
        self.weights, self.total = weights, pooled.sum(dtype=np.float64)
        sums, squares = (weighted_sums(each, pooled).ravel() for each in (weights, weights**2))
        # A weighted count varies as a plain count of this many events does. The cap keeps a window from
        # taking credit for a crowd that only its rim touches.
        events = sums * np.minimum(sums / (squares + _TINY), EVEN_SPREAD)
        self.scored = np.flatnonzero(events >= FEWEST_EVENTS)
        self.sums, self.events = sums[self.scored], events[self.scored]

    def scores(self, second: Floats) -> Floats:
        """The signed root of the binomial deviance, for `(draws, CELLS, CELLS)` counts of the second tube.

        Unlike a difference over its standard error, it stays near normal when one tube is far the smaller.
        """
        overall = (second.sum(axis=(1, 2), dtype=np.float64) / self.total).astype(np.float32)[:, None]
        here = weighted_sums(self.weights, second).reshape(len(second), -1).take(self.scored, axis=1)
        here = np.clip(here / self.sums, 0, 1)
        deviance = sum(
            p * np.log(p / (q + _TINY) + _TINY) for p, q in ((here, overall), (1 - here, 1 - overall))
        )
        return np.asarray(np.copysign(np.sqrt(2 * self.events * np.maximum(deviance, 0)), here - overall))

    def map_of(self, second: Floats) -> Floats:
        scores = np.zeros((len(self.weights),) * 2, np.float32)
        scores.flat[self.scored] = self.scores(second[None])[0]
        return scores


def between_tubes(first: Floats, second: Floats) -> Evidence:
    """Compare two tubes' `(CELLS, CELLS)` counts."""
    pooled = first + second
    scorers = [_Scorer(weights, pooled) for weights in WINDOWS]
    occupied = np.flatnonzero(pooled)
    dealt = _deal(pooled.ravel()[occupied].astype(np.int64), float(second.sum() / pooled.sum()))
    largest = []
    for start in range(0, RESHUFFLES, BATCH):
        batch = dealt[start : start + BATCH]
        counts = np.zeros((len(batch), CELLS, CELLS), np.float32)
        counts.reshape(len(batch), -1)[:, occupied] = batch
        largest.append(
            np.max([np.abs(each.scores(counts)).max(axis=1, initial=0) for each in scorers], axis=0)
        )
    return Evidence(tuple(each.map_of(second) for each in scorers), np.sort(np.concatenate(largest)))


def _deal(events: NDArray[np.int64], share: float) -> Floats:
    """For each reshuffle, how many of each cell's events go to the second tube."""
    # The smaller tube is the one dealt to, so that the draws are the same whichever tube comes first.
    drawn = np.random.default_rng(0).binomial(
        events[:, None], min(share, 1 - share), (len(events), RESHUFFLES)
    )
    return (drawn if share <= 0.5 else events[:, None] - drawn).astype(np.float32).T
