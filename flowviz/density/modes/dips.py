"""Whether events along a line have a valley that chance does not explain.

Windows are runs of consecutive sorted events, so the test has no bin width and no unit. Each window gives a
confidence interval for the density in it. A dip is a window whose upper bound lies well below the lower
bound of some window on its left and of some window on its right.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy
from numpy.typing import NDArray

Singles = NDArray[np.float32]

VALLEY_TO_PEAK = 0.85
"""A valley must be shown to lie below this share of the lower peak, however many events there are."""
RESAMPLES = 25

_EVEN_STEPS = 64
_TAIL_GROWTH = 1.1
_WINDOW_STEPS = (1, 2, 3, 4, 6, 8, 12, 16, 24)
_FEWEST_IN_PEAK = 5
_RESOLUTION = 1e-5
_HALF_WINDOW = 0.6  # of a known peak's quartile range
_VALLEYS = (2.0, 2.75, 3.5, 4.5)  # half windows from that peak


@dataclass(frozen=True)
class Dips:
    """The deepest valley on each of several lines."""

    depth: Singles
    """Log of the factor by which the valley clears the test; above zero it is significant."""
    position: Singles


@dataclass(frozen=True)
class _Windows:
    """Runs of sorted events, each from one of the `ranks` to a later one."""

    ranks: NDArray[np.intp]
    steps: list[tuple[int, slice]]
    """For each length, counted in ranks, where the windows of that length are in the arrays below."""
    first: NDArray[np.intp]
    last: NDArray[np.intp]
    lower: Singles
    upper: Singles
    """Bounds on density times width."""


def deepest_dips(lines: Singles, between: Singles | None = None) -> Dips:
    """Test each row of `lines` (rows, n), the positions of the same n > 1 events. O(n log n) a row.

    With `between` (2, rows), only valleys between those two places count.
    """
    windows = _windows(lines.shape[1])
    return _scan(np.sort(lines, axis=1)[:, windows.ranks].T.copy(), windows, between)


def valley_before(line: Singles, inner: NDArray[np.bool_]) -> tuple[float, float]:
    """The p-value and the place of a valley just below the `inner` events, which lie at the top of `line`.

    They were picked out by something other than a dip, so there are few places to try, and far fewer events
    will do than in `deepest_dips`. Equal windows are compared by the binomial test.
    """
    low, peak, high = np.quantile(line[inner], [0.25, 0.5, 0.75])
    rest, half = np.median(line[~inner]), _HALF_WINDOW * (high - low)
    valleys = peak - half * np.array(_VALLEYS)
    if not len(valleys := valleys[valleys > rest + 2 * half]):
        return 1.0, 0.0
    counts = np.count_nonzero(np.abs(line - np.array([peak, rest, *valleys])[:, None]) < half, axis=1)
    lower_peak, lowest = counts[:2].min(), counts[2:].min()
    chance = scipy.special.bdtr(lowest, lowest + lower_peak, VALLEY_TO_PEAK / (1 + VALLEY_TO_PEAK))
    return float(len(valleys) * chance), float(valleys[counts[2:].argmin()])


def survives_resampling(line: Singles, between: Singles, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Whether a dip `between` two places on the line is significant in each of `RESAMPLES` resamples.

    The test reads only a few hundred order statistics, so those are drawn directly: uniform ones from sums
    of gamma variates, passed through the events' own quantile function.
    """
    windows = _windows(len(line))
    gaps = np.diff(windows.ranks, prepend=-1, append=len(line))
    sums = rng.gamma(gaps[:, None], size=(len(gaps), RESAMPLES)).cumsum(axis=0)
    places, below = np.modf(sums[:-1] / sums[-1] * (len(line) - 1))
    ordered, index = np.sort(line), below.astype(np.intp)
    knots = ordered[index] + places * (ordered.take(index + 1, mode="clip") - ordered[index])
    return _scan(knots.astype(np.float32), windows, between[:, None]).depth > 0


def _scan(knots: Singles, windows: _Windows, between: Singles | None) -> Dips:
    """`knots` (ranks, lines) are the order statistics at the windows' ends."""
    starts, ends = knots[windows.first], knots[windows.last]
    widths = ends - starts
    # Rounding makes ties of very close events, and each tie would be an infinite peak.
    bulk = knots[3 * len(knots) // 5] - knots[2 * len(knots) // 5]
    resolution = _RESOLUTION * (np.abs(knots) + 10 * bulk) + 1e-15
    peaks = windows.lower / np.maximum(widths, resolution[windows.last])

    left, right = np.zeros_like(knots), np.zeros_like(knots)
    for step, rows in windows.steps:
        np.maximum(left[step:], peaks[rows], out=left[step:])
        np.maximum(right[:-step], peaks[rows], out=right[:-step])
    left, right = np.maximum.accumulate(left), np.maximum.accumulate(right[::-1])[::-1]

    ratios = np.minimum(left[windows.first], right[windows.last]) * widths / windows.upper
    middles = np.asarray((starts + ends) / 2, np.float32)
    if between is not None:
        ratios *= (middles > between.min(axis=0)) & (middles < between.max(axis=0))
    best = ratios.argmax(axis=0), np.arange(knots.shape[1])
    return Dips(np.log(np.maximum(VALLEY_TO_PEAK * ratios[best], 1e-9)), middles[best])


@lru_cache(maxsize=64)
def _windows(count: int) -> _Windows:
    """Window ends at even ranks, and ever closer towards both tails, where a rare population would be."""
    even = max(count / _EVEN_STEPS, 1.0)
    tail = _TAIL_GROWTH ** np.arange(np.log(even / (_TAIL_GROWTH - 1)) / np.log(_TAIL_GROWTH))
    body = np.linspace(tail[-1], count - 1 - tail[-1], _EVEN_STEPS)
    ends = np.concatenate([[0, count - 1], tail, body, count - 1 - tail])
    ranks = np.unique(ends.round().clip(0, count - 1).astype(np.intp))

    lengths = [step for step in _WINDOW_STEPS if step < len(ranks)]
    stops = np.cumsum([len(ranks) - step for step in lengths])
    steps = [(step, slice(stop - len(ranks) + step, stop)) for step, stop in zip(lengths, stops, strict=True)]
    first = np.concatenate([np.arange(len(ranks) - step) for step in lengths])
    last = np.concatenate([np.arange(step, len(ranks)) for step in lengths])
    sizes = (ranks[last] - ranks[first])[:, None]
    errors = _confidence(sizes, count)
    lower = _gamma_quantile(sizes, -errors) * (sizes >= _FEWEST_IN_PEAK)
    return _Windows(ranks, steps, first, last, lower, _gamma_quantile(sizes, errors))


def _confidence(sizes: NDArray[np.intp], count: int) -> NDArray[np.float64]:
    """Half-width of an interval in standard errors: more where there are more such windows to get lucky.

    The constants are set by simulation, so that a whole search seldom splits a unimodal sample.
    """
    errors: NDArray[np.float64] = 2.3 + 0.55 * np.sqrt(2 * np.log(count / sizes))
    return errors.clip(max=min(3.8, 0.72 * np.log(count)))


def _gamma_quantile(gaps: NDArray[np.intp], z: NDArray[np.float64]) -> Singles:
    """Density times the width of so many gaps is gamma distributed; this is Wilson and Hilferty's cube."""
    return np.asarray(gaps * (1 - 1 / (9 * gaps) + z / (3 * np.sqrt(gaps))) ** 3, np.float32)
