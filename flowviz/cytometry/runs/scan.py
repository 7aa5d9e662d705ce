"""Finds the runs of bins in which a count, or a mean, leaves its own slow trend.

Windows of many widths are slid along the bins. One stands out if it differs from the trend by more than
chance, by more than the run's other windows of that width do, and by enough to matter. Its ends are then
placed by likelihood.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from flowviz.cytometry.scales import Floats

Mask = NDArray[np.bool_]

BLOCKS = 60  # over the run, for the trend
REACHES = (0.5, 0.14)  # of the run: a trend that passes over long clogs, and one that follows swings
STARVED = 0.45  # of the usual rate; a slower block is no part of the trend, however long that lasts
RATE_SCORE, SIGNAL_SCORE = 5.0, 6.0  # standard deviations; the second allows for dozens of channels
SLOW, FAST = 0.65, 1.6  # times the trend
LEAST_SHIFT = 0.4  # of the spread between single events
MARGIN = 4.0  # an end goes as far out as is within this log-likelihood of the best place for it


@dataclass(frozen=True)
class Departure:
    """The bins from `start` up to, but without, `stop`."""

    start: int
    stop: int
    size: float  # a ratio to the trend for counts, and a difference from it for means


def expected_counts(counts: Floats, reach: float = REACHES[0]) -> Floats:
    """The trend of the `counts` in equal bins, over the share `reach` of the run."""
    return _trend(counts, np.ones(len(counts)), _flowing(counts), reach)


def rate_departures(counts: Floats) -> list[Departure]:
    """Where the `counts` in equal bins are far below or above their trend. They may overlap."""
    return [each for reach in REACHES for each in _rate_departures(counts, reach)]


def signal_departures(sums: Floats, counts: Floats) -> list[Departure]:
    """Where a score with unit variance shifts. Each bin has the `sums` of so many `counts` of events."""
    excess = sums - counts * _trend(sums, counts, _flowing(counts), REACHES[0])
    windows = []
    for width, (total, events) in _windows([excess, counts], REACHES[0]):
        score, shift = total / np.sqrt(np.maximum(events, 1)), total / np.maximum(events, 1)
        if (strong := (np.abs(score) > SIGNAL_SCORE) & (np.abs(shift) > LEAST_SHIFT)).any():
            score = np.abs(score) / _spread(score[events > 0])
            found = np.flatnonzero(strong & (score > SIGNAL_SCORE))
            windows += [(score[at], Departure(at, at + width, shift[at])) for at in found.tolist()]
    return list(
        _placed(
            windows,
            lambda shift: shift * (excess - counts * shift / 2),
            lambda part: excess[part].sum() / max(counts[part].sum(), 1),
        )
    )


def _rate_departures(counts: Floats, reach: float) -> Iterator[Departure]:
    expected, near = expected_counts(counts, reach), 2 * len(counts) // BLOCKS + 1
    # Where the rate steps to a new level, both levels are in order.
    series = [
        counts,
        expected,
        scipy.ndimage.minimum_filter1d(expected, near),
        scipy.ndimage.maximum_filter1d(expected, near),
    ]
    windows = []
    for width, (seen, due, least, most) in _windows(series, reach):
        ratio = seen / due
        score = np.sqrt(np.maximum(2 * (scipy.special.xlogy(seen, ratio) - seen + due), 0))
        score /= _spread(score[ratio > STARVED])
        found = np.flatnonzero((score > RATE_SCORE) & ((seen < SLOW * least) | (seen > FAST * most)))
        windows += [(score[at], Departure(at, at + width, ratio[at])) for at in found.tolist()]

    def evidence(ratio: float) -> Floats:
        ratio = float(np.clip(ratio, 0.2, 3))  # so that the shoulders of a deep dip count as part of it
        return np.asarray(counts * np.log(ratio) - expected * (ratio - 1))

    return _placed(windows, evidence, lambda part: counts[part].sum() / expected[part].sum())


def _block_starts(n_bins: int) -> NDArray[np.intp]:
    return np.linspace(0, n_bins, min(BLOCKS, n_bins), endpoint=False).astype(np.intp)


def _flowing(counts: Floats) -> Mask:
    """For each block, whether cells were coming at about the usual rate or faster."""
    starts = _block_starts(len(counts))
    rates = np.add.reduceat(counts, starts) / np.diff(starts, append=len(counts))
    return np.asarray(rates > STARVED * np.quantile(rates[rates > 0], 0.75))


def _trend(sums: Floats, weights: Floats, kept: Mask, reach: float) -> Floats:
    """The running median of the `kept` blocks' means, over the share `reach` of them."""
    starts = _block_starts(len(sums))
    middles = (starts + np.diff(starts, append=len(sums)) / 2)[kept]
    means = np.add.reduceat(sums, starts)[kept] / np.add.reduceat(weights, starts)[kept]
    smooth = scipy.ndimage.median_filter(means, int(len(means) * reach) | 1, mode="reflect")
    return np.asarray(np.interp(np.arange(len(sums)) + 0.5, middles, smooth))


def _windows(series: list[Floats], reach: float) -> Iterator[tuple[int, Floats]]:
    """Each width up to a quarter of the trend's `reach`, with the `series` summed over every such window."""
    totals = np.pad(np.cumsum(series, axis=1), ((0, 0), (1, 0)))
    for width in np.unique(np.geomspace(1, max(len(series[0]) * reach / 4, 1), 14).astype(int)).tolist():
        yield width, totals[:, width:] - totals[:, :-width]


def _spread(scores: Floats) -> float:
    """Pulsing pumps and buffered clocks make a sound run vary by more than chance alone would."""
    return max(1.0, 1.4826 * float(np.median(np.abs(scores)))) if len(scores) else 1.0


def _placed(
    windows: list[tuple[float, Departure]],
    evidence: Callable[[float], Floats],
    size_of: Callable[[slice], float],
) -> Iterator[Departure]:
    """The strongest windows first, each with its ends moved to where the departure begins and stops.

    `evidence` gives each bin's log-likelihood ratio for a departure of some size.
    """
    starts, stops = np.array([(w.start, w.stop) for _, w in windows], np.intp).reshape(-1, 2).T
    scores = np.array([score for score, _ in windows])
    while scores.any():
        window = windows[int(scores.argmax())][1]
        gains, middle = evidence(window.size), (window.start + window.stop) // 2
        left, right = np.cumsum([0, *gains[:middle][::-1]]), np.cumsum(gains[middle:])
        best = slice(middle - int(left.argmax()), middle + 1 + int(right.argmax()))
        before, after = (int(np.flatnonzero(side >= side.max() - MARGIN)[-1]) for side in (left, right))
        # The bin in which it begins or stops is partly steady, and so may not have counted.
        start, stop = max(middle - before - 1, 0), min(middle + after + 2, len(gains))
        yield Departure(start, stop, float(size_of(best)))
        scores[(starts < stop) & (stops > start)] = 0
