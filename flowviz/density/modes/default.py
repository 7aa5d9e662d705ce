"""The default rule from end to end: sample, search, locate the peaks, and label every point."""

import numpy as np

from flowviz.density.modes.candidates import summits
from flowviz.density.modes.grid import Floats
from flowviz.density.modes.membership import assign
from flowviz.density.modes.options import Options, Progress, stage
from flowviz.density.modes.result import BACKGROUND, Peaks
from flowviz.density.modes.scaling import Scaling, untied
from flowviz.density.modes.search import find_parts
from flowviz.density.modes.table import Table
from flowviz.density.modes.ties import without_copies
from flowviz.density.polynomial import coefficients_from_moments

_SEARCHED = (40_000, 150_000)
_SEARCHED_SHARE = 0.1
_EVENTS_FOR_PEAK = 10_000


def most_searched(events: int) -> int:
    """How many of so many `events` a search reads, at most."""
    return int(np.clip(_SEARCHED_SHARE * events, *_SEARCHED))


def dip_peaks(table: Table, options: Options, progress: Progress) -> Peaks:
    rng = np.random.default_rng(0)
    rows = table.sample(most_searched(len(table.usable)), rng)
    measured = without_copies(table.columns(rows))
    varying = np.flatnonzero(measured.min(axis=1) < measured.max(axis=1))
    if not len(varying):
        return Peaks(measured[:, :1].T, np.ones(1), np.zeros(len(table.usable), np.intp))

    spread = untied(measured, rng, stage(progress, 0, 0.1))
    scaling = Scaling.of(spread, varying)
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
    return Peaks(np.array(locations), stabilities, labels, [scaling.undone(each) for each in populations])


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
