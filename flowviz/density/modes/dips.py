"""Whether events along a line have a valley that chance does not explain.

Windows are runs of consecutive sorted events, so the test has no bin width and no unit. Each window gives a
confidence interval for the density in it. A dip is a window whose upper bound lies well below the lower
bound of some window on its left and of some window on its right.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]

VALLEY_TO_PEAK = 0.85
"""A valley must be shown to lie below this share of the lower peak, however many events there are."""
RESAMPLES = 50

_EVEN_STEPS = 64
_TAIL_GROWTH = 1.1
_WINDOW_STEPS = (1, 2, 3, 4, 6, 8, 12, 16, 24)
_FEWEST_IN_PEAK = 5
_NARROWEST_GAP = 1e-12


@dataclass(frozen=True)
class Dips:
    """The deepest valley on each of several lines."""

    depth: NDArray[np.float64]
    """Log of the factor by which the valley clears the test; above zero it is significant."""
    position: Singles


@dataclass(frozen=True)
class _Windows:
    ranks: NDArray[np.intp]
    sizes: list[NDArray[np.intp]]
    lower: list[NDArray[np.float64]]
    upper: list[NDArray[np.float64]]


def deepest_dips(lines: Singles, between: Singles | None = None) -> Dips:
    """Test each row of `lines` (rows, n), the positions of the same n > 1 events. O(n log n) a row.

    With `between` (2, rows), only valleys between those two places count.
    """
    windows = _windows(lines.shape[1])
    return _scan(np.sort(lines, axis=1)[:, windows.ranks].T.astype(np.float64, order="C"), windows, between)


def survives_resampling(line: Singles, between: Singles, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Whether a dip `between` two places on the line is significant in each of `RESAMPLES` resamples.

    The test reads only a hundred or so order statistics, so those are drawn directly: uniform ones from sums
    of gamma variates, passed through the events' own quantile function.
    """
    windows = _windows(len(line))
    gaps = np.diff(windows.ranks, prepend=-1, append=len(line))
    sums = rng.gamma(gaps[:, None], size=(len(gaps), RESAMPLES)).cumsum(axis=0)
    knots = np.interp(sums[:-1] / sums[-1] * (len(line) - 1), np.arange(len(line)), np.sort(line))
    return _scan(knots, windows, between[:, None]).depth > 0


def _scan(knots: NDArray[np.float64], windows: _Windows, between: Singles | None) -> Dips:
    steps = _WINDOW_STEPS[: len(windows.lower)]
    widths = [
        np.maximum(knots[step:] - knots[:-step], _NARROWEST_GAP * size)
        for step, size in zip(steps, windows.sizes, strict=True)
    ]

    left, right = np.zeros_like(knots), np.zeros_like(knots)
    for step, width, lower in zip(steps, widths, windows.lower, strict=True):
        peak = lower / width
        np.maximum(left[step:], peak, out=left[step:])
        np.maximum(right[:-step], peak, out=right[:-step])
    left, right = np.maximum.accumulate(left), np.maximum.accumulate(right[::-1])[::-1]

    ratios = np.concatenate(
        [
            np.minimum(left[:-step], right[step:]) * width / upper
            for step, width, upper in zip(steps, widths, windows.upper, strict=True)
        ]
    )
    middles = np.concatenate([knots[step:] + knots[:-step] for step in steps]) / 2
    if between is not None:
        ratios *= (middles > between.min(axis=0)) & (middles < between.max(axis=0))
    best = ratios.argmax(axis=0), np.arange(knots.shape[1])
    return Dips(np.log(np.maximum(VALLEY_TO_PEAK * ratios[best], 1e-9)), middles[best].astype(np.float32))


@lru_cache(maxsize=256)
def _windows(count: int) -> _Windows:
    """Window ends at even ranks, and ever closer towards both tails, where a rare population would be."""
    even = max(count / _EVEN_STEPS, 1.0)
    tail = _TAIL_GROWTH ** np.arange(np.log(even / (_TAIL_GROWTH - 1)) / np.log(_TAIL_GROWTH))
    body = np.linspace(tail[-1], count - 1 - tail[-1], _EVEN_STEPS)
    ends = np.concatenate([[0, count - 1], tail, body, count - 1 - tail])
    ranks = np.unique(ends.round().clip(0, count - 1).astype(np.intp))
    sizes = [(ranks[step:] - ranks[:-step])[:, None] for step in _WINDOW_STEPS if step < len(ranks)]
    lower = [_gamma_quantile(size, -_confidence(size, count)) * (size >= _FEWEST_IN_PEAK) for size in sizes]
    return _Windows(ranks, sizes, lower, [_gamma_quantile(size, _confidence(size, count)) for size in sizes])


def _confidence(sizes: NDArray[np.intp], count: int) -> NDArray[np.float64]:
    """Half-width of an interval in standard errors: more where there are more such windows to get lucky.

    The constants are set by simulation, so that a whole search splits under 1 % of unimodal samples.
    """
    return np.minimum(2.3 + 0.55 * np.sqrt(2 * np.log(count / sizes)), min(3.8, 0.72 * np.log(count)))


def _gamma_quantile(gaps: NDArray[np.intp], z: NDArray[np.float64]) -> NDArray[np.float64]:
    """Density times the width of so many gaps is gamma distributed; this is Wilson and Hilferty's cube."""
    return np.asarray(gaps * (1 - 1 / (9 * gaps) + z / (3 * np.sqrt(gaps))) ** 3, np.float64)
