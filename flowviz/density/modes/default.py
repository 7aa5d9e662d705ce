"""The default rule from end to end: sample, search, locate the peaks, and label every point."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.candidates import summits
from flowviz.density.modes.dips import Singles
from flowviz.density.modes.grid import Floats
from flowviz.density.modes.membership import assign
from flowviz.density.modes.options import Options, Progress, stage
from flowviz.density.modes.result import BACKGROUND, Peaks
from flowviz.density.modes.search import find_parts
from flowviz.density.modes.table import Table
from flowviz.density.modes.ties import blur_hairlines, spread_ties, without_copies
from flowviz.density.polynomial import coefficients_from_moments

_SEARCHED = (40_000, 150_000)
_SEARCHED_SHARE = 0.1
_EVENTS_FOR_PEAK = 10_000
_WILD = 1e6  # in quartile ranges from the median; single precision tells little apart out there


@dataclass(frozen=True)
class _Scaling:
    """From the points' units to the search's, for the variables that vary."""

    varying: NDArray[np.intp]
    median: Floats
    quartile_range: Floats

    def __call__(self, columns: Floats) -> tuple[Singles, NDArray[np.bool_]]:
        """The events that are not wild, and which those are."""
        with np.errstate(over="ignore"):
            scaled = ((columns[self.varying] - self.median) / self.quartile_range).astype(np.float32)
        tame = np.asarray(np.abs(scaled).max(axis=0) < _WILD)
        return scaled if tame.all() else scaled.compress(tame, axis=1), tame


def dip_peaks(table: Table, options: Options, progress: Progress) -> Peaks:
    rng = np.random.default_rng(0)
    rows = table.sample(int(np.clip(_SEARCHED_SHARE * len(table.usable), *_SEARCHED)), rng)
    measured = without_copies(table.columns(rows))
    varying = np.flatnonzero(measured.min(axis=1) < measured.max(axis=1))
    if not len(varying):
        return Peaks(measured[:, :1].T, np.ones(1), np.zeros(len(table.usable), np.intp))

    spread = measured.copy()
    for done, column in enumerate(varying):
        progress(0.1 * done / len(varying))
        spread[column] = blur_hairlines(spread_ties(measured[column], rng), rng)
    low, median, high = np.quantile(spread[varying, :5000], [0.25, 0.5, 0.75], axis=1, keepdims=True)
    scaling = _Scaling(varying, median, np.where(high > low, high - low, 1))
    sample, tame = scaling(spread)
    measured = measured[:, tame]

    parts, stabilities = find_parts(sample, options, stage(progress, 0.1, 0.7))
    locations = []
    for done, part in enumerate(parts):
        progress(0.7 + 0.05 * done / len(parts))
        locations.append(_peak(measured[:, part.members[:: len(part.members) // _EVENTS_FOR_PEAK + 1]]))

    populations = [part.population for part in parts]
    labels = np.full(len(table.usable), BACKGROUND, np.intp)
    for chunk, columns in table.chunks():
        progress(0.75 + 0.25 * chunk.start / len(labels))
        events, tame = scaling(columns)
        labels[chunk][tame] = assign(populations, events)
    return Peaks(np.array(locations), stabilities, labels)


def _peak(events: Floats) -> Floats:
    """For each variable of a population (d, n), the top of Sophe in one bin around its densest stretch."""
    ordered = np.sort(events, axis=1)
    count = ordered.shape[1]
    stretch = int(count * min(0.5, 1.15 * count ** (-1 / 7)))  # Sophe's best width shrinks at this rate
    starts = (ordered[:, stretch:] - ordered[:, : count - stretch]).argmin(axis=1)
    low, high = (ordered[np.arange(len(events)), starts + shift][:, None] for shift in (0, stretch))
    margin = (high - low) / 2
    low, high = np.maximum(low - margin, ordered[:, :1]), np.minimum(high + margin, ordered[:, -1:])
    inside = (ordered >= low) & (ordered <= high)
    offsets = ((ordered.clip(low, high) - low) / np.where(high > low, high - low, 1) - 0.5) * inside
    first, second = offsets.sum(axis=1)[:, None], (offsets**2).sum(axis=1)[:, None, None]
    tops = summits(coefficients_from_moments(inside.sum(axis=1, dtype=np.float64), first, second))
    return np.asarray(low + (tops + 0.5) * (high - low))[:, 0]
