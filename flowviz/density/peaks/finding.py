"""The real peaks of two channels, found from the counts, so that no bandwidth can invent or remove one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.density.binning.binned import Binned, as_columns, bin_events
from flowviz.density.grid import Grid, Interval
from flowviz.density.peaks.bumps import Bump, measure_bump
from flowviz.density.peaks.chance import LEVEL
from flowviz.density.peaks.counts import coarser, even_counts, finer
from flowviz.density.peaks.excess import Excess, find_excesses
from flowviz.density.peaks.hills import Indices, Landscape, find_hills
from flowviz.density.smoothing.spectrum import Cells
from flowviz.errors import FlowvizError

HILL_REACH = 6.0  # standard deviations of a hill's core, beyond which events are background
LARGE_SHARE, FOOT = 0.1, 0.003  # a hill with this share also keeps its tails, down to this much of its height
SMALL_HILL, ON_SLOPE = 500, 0.1  # one with fewer events, and a pass this high, is measured as a bump
BUMP_REACH = 2.45  # standard deviations, which hold 95 % of a bell
HALF_HEIGHT = math.sqrt(2 * math.log(2))  # standard deviations
SAME_PEAK = 3.0  # widths of a bump, within which another summit is its own
FEWEST_OUTSIDE = 10  # events beyond the automatic bounds that might be a population
Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Spot:
    """Some events that lie together on a map."""

    location: tuple[float, float]  # the middle of its core, in the points' units
    share: float  # of the events
    core: Indices  # flat indices of the grid cells where it is over half its own height


@dataclass(frozen=True, eq=False, repr=False)
class Peak(Spot):
    p_value: float  # the chance of so strong a peak anywhere on a map that has none
    count: float  # its events
    interval: tuple[float, float]  # 95 % confidence limits of that count
    on_slope: bool  # it was measured above a slope, whose events the count leaves out
    region: Indices  # flat indices of the grid cells that a gate around it would hold

    @property
    def is_real(self) -> bool:
        return self.p_value <= LEVEL

    def __repr__(self) -> str:
        x, y = self.location
        return f"Peak(location=({x:.4g}, {y:.4g}), share={self.share:.3g}, p_value={self.p_value:.2g})"


def find_peaks(points: ArrayLike, bounds: Sequence[Interval] | None = None) -> tuple[Peak, ...]:
    """The peaks that chance cannot explain, largest first, in O(n). At most 5 % of maps get a false one.

    Each has a `location` in the points' units, a `share` of the events, a `p_value` for the whole map, and a
    `count` of events with its 95 % `interval`. Events piled on an end of an axis are no peak.

    Args:
        points: An `(n, 2)` array, on the scales that they would be plotted on.
        bounds: A `(low, high)` pair for each axis, to look only there.

    >>> [round(peak.share) for peak in find_peaks(np.random.default_rng(0).normal(size=(5000, 2)))]
    [1]
    """
    columns = as_columns(points)
    binned = bin_events(columns, bounds)
    peaks = peaks_in(binned)
    if bounds is None and binned.n_outside >= FEWEST_OUTSIDE:
        peaks += _far_peaks(columns, binned.grid, peaks)
    return _largest_first(peaks)


def peaks_in(binned: Binned, level: float = LEVEL) -> tuple[Peak, ...]:
    """`find_peaks`, on counts made earlier, for p-values up to `level`."""
    if binned.grid.ndim != 2:
        raise FlowvizError("Peaks are looked for in two channels, and these counts have one.")
    counts = even_counts(binned)
    land = find_hills(counts, level)
    everything = coarser(counts + binned.piled_counts, len(land.owners))
    hills = {i: peak for i in range(len(land.hills)) if (peak := _hill_peak(binned, everything, land, i))}
    bumps: list[Peak] = []
    taken: list[Excess] = []
    for excess in find_excesses(counts):
        if excess.p_value > level or any(_overlap(excess, other) for other in taken):
            continue
        taken.append(excess)
        reach = SAME_PEAK * excess.width
        same = [i for i in hills if math.dist(land.hills[i].summit, excess.centre) < reach]
        if not same:
            bumps.append(peak := _bump_peak(binned, measure_bump(excess), excess.p_value))
            host = land.owners[tuple(int(at * len(land.owners)) for at in excess.centre)]
            if host in hills:
                hills[host] = _without(hills[host], peak, binned.n_events)
        elif len(same) == 1 and land.hills[same[0]].footing > ON_SLOPE and hills[same[0]].count < SMALL_HILL:
            # Much of such a hill is the slope beneath it, which only the bump's measure leaves out.
            p_value = min(excess.p_value, hills.pop(same[0]).p_value)
            bumps.append(_bump_peak(binned, measure_bump(excess), p_value))
    return _largest_first([*hills.values(), *bumps])


def best_bump_near(binned: Binned, place: Sequence[float], distance: float) -> Peak:
    """The likeliest bump, real or not, within a `distance` of a `place`. Both are fractions of the axes."""
    best = find_excesses(even_counts(binned), (place, distance))[0]
    return _bump_peak(binned, measure_bump(best), best.p_value)


def _largest_first(peaks: Sequence[Peak]) -> tuple[Peak, ...]:
    return tuple(sorted(peaks, key=lambda peak: -peak.share))


def _overlap(one: Excess, other: Excess) -> bool:
    return math.dist(one.centre, other.centre) < SAME_PEAK * max(one.width, other.width)


def _far_peaks(columns: list[NDArray[np.floating]], usual: Grid, known: Sequence[Peak]) -> tuple[Peak, ...]:
    """Those among the events that the usual bounds leave out as wild."""
    bounds = []
    for column, (low, high) in zip(columns, usual.bounds, strict=True):
        last = FEWEST_OUTSIDE // 2
        ends = np.partition(column[np.isfinite(column)], [last, -1 - last])
        low, high = min(low, float(ends[last])), max(high, float(ends[-1 - last]))
        bounds.append((low - (high - low) / 10, high + (high - low) / 10))
    wide = bin_events(columns, bounds)
    starts, cells = np.array(bounds)[:, 0], wide.grid.cell_widths
    places = np.reshape([peak.location for peak in known], (-1, 2))
    held = ((places - starts) / cells).astype(int) @ [wide.grid.size, 1]
    return tuple(
        peak
        for peak in peaks_in(wide)
        if not all(low <= at <= high for at, (low, high) in zip(peak.location, usual.bounds, strict=True))
        and not np.isin(held, peak.region).any()
    )


def _hill_peak(binned: Binned, counts: Cells, land: Landscape, index: int) -> Peak | None:
    own = land.owners == index
    core = own & (land.relative >= 0.5)
    if not core.any():
        return None
    cells, in_core = np.flatnonzero(own), core[own]
    places = np.array(np.divmod(cells, len(own))) + 0.5
    middle = places[:, in_core].mean(axis=1)
    places -= middle[:, None]
    spread = places[:, in_core] @ places[:, in_core].T / np.count_nonzero(in_core) + np.eye(2) / 12
    squares = (places * (np.linalg.inv(spread) @ places)).sum(axis=0)
    far = squares > HILL_REACH**2
    if counts.take(cells[~far]).sum() >= LARGE_SHARE * binned.n_events:
        far &= land.relative[own] < FOOT
    own.flat[cells[far]] = False
    if not core[tuple(middle.astype(int))]:  # a bent core's middle is off the hill
        middle += places[:, np.where(in_core, squares, np.inf).argmin()]
    n, size = binned.n_events, binned.grid.size
    count = min(float(counts[own].sum()), n)
    # Wilson's interval.
    centre = (count + Z_95**2 / 2) / (1 + Z_95**2 / n)
    reach = Z_95 * math.sqrt(count * (1 - count / n) + Z_95**2 / 4) / (1 + Z_95**2 / n)
    return Peak(
        location=_in_units(binned.grid, middle / len(own)),
        share=count / n,
        core=np.flatnonzero(finer(core, size)),
        p_value=land.hills[index].p_value,
        count=count,
        interval=(centre - reach, centre + reach),
        on_slope=False,
        region=np.flatnonzero(finer(own, size)),
    )


def _bump_peak(binned: Binned, bump: Bump, p_value: float) -> Peak:
    size = binned.grid.size
    reach = BUMP_REACH * np.linalg.norm(np.linalg.inv(bump.whitening), axis=1)
    first, last = (np.clip((bump.centre + side * reach) * size, 0, size - 1).astype(int) for side in (-1, 1))
    box = np.mgrid[first[0] : last[0] + 1, first[1] : last[1] + 1].reshape(2, -1).T
    cells, distances = box @ [size, 1], bump.distances((box + 0.5) / size)
    count = min(bump.events, binned.n_events)
    return Peak(
        location=_in_units(binned.grid, bump.centre),
        share=count / binned.n_events,
        core=cells[distances <= max(HALF_HEIGHT, distances.min())],
        p_value=p_value,
        count=count,
        interval=(max(count - Z_95 * bump.error, 0), min(count + Z_95 * bump.error, binned.n_events)),
        on_slope=True,
        region=cells[distances <= max(BUMP_REACH, distances.min())],
    )


def _without(hill: Peak, bump: Peak, n_events: int) -> Peak:
    """A hill, less the events of a bump on its flank. Its own summit always keeps some."""
    held = float(np.isin(bump.core, hill.region).mean())
    count, (low, high) = max(hill.count - held * bump.count, hill.count / 4), hill.interval
    reach = math.hypot(high - low, held * (bump.interval[1] - bump.interval[0])) / 2
    interval = max(count - reach, 0), min(count + reach, n_events)
    return replace(hill, count=count, share=count / n_events, interval=interval)


def _in_units(grid: Grid, fractions: NDArray[np.float64]) -> tuple[float, float]:
    x, y = (low + (high - low) * float(at) for at, (low, high) in zip(fractions, grid.bounds, strict=True))
    return x, y
