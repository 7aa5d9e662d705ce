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
from flowviz.density.modes.ties import spread_ties
from flowviz.density.polynomial import bin_moments, coefficients_from_moments

_SEARCHED = (50_000, 150_000)
_SEARCHED_SHARE = 0.1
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
    measured = table.columns(rows)
    varying = np.flatnonzero(measured.min(axis=1) < measured.max(axis=1))
    if not len(varying):
        return Peaks(measured[:, :1].T, np.ones(1), np.zeros(len(table.usable), np.intp))

    spread = measured.copy()
    for done, column in enumerate(varying):
        progress(0.1 * done / len(varying))
        spread[column] = spread_ties(measured[column], rng)
    low, median, high = np.quantile(spread[varying, :5000], [0.25, 0.5, 0.75], axis=1, keepdims=True)
    scaling = _Scaling(varying, median, np.where(high > low, high - low, 1))
    sample, tame = scaling(spread)
    rows, measured = rows[tame], measured[:, tame]

    parts, stabilities = find_parts(sample, options, stage(progress, 0.1, 0.7))
    locations = []
    for done, part in enumerate(parts):
        progress(0.7 + 0.05 * done / len(parts))
        locations.append(_peak(measured[:, part.members]))

    populations = [part.population for part in parts]
    labels = np.full(len(table.usable), BACKGROUND, np.intp)
    for chunk, columns in table.chunks():
        progress(0.75 + 0.25 * chunk.start / len(labels))
        events, tame = scaling(columns)
        labels[chunk][tame] = assign(populations, events)
    return Peaks(np.array(locations), stabilities, labels)


def _peak(events: Floats) -> Floats:
    """For each variable of a population (d, n), the top of Sophe in one bin around the densest half."""
    ordered = np.sort(events, axis=1)
    half = ordered.shape[1] // 2
    starts = (ordered[:, half:] - ordered[:, : ordered.shape[1] - half]).argmin(axis=1)
    peak = np.empty(len(events))
    for variable, (values, start) in enumerate(zip(ordered, starts, strict=True)):
        low, high = values[start], values[start + half]
        low, high = max(low - (high - low) / 2, values[0]), min(high + (high - low) / 2, values[-1])
        peak[variable] = low
        if high > low:
            offsets = (values[(values >= low) & (values <= high), None] - low) / (high - low) - 0.5
            moments = bin_moments(offsets, np.zeros(1, np.intp), np.ones(len(offsets)), order=2)
            peak[variable] += (summits(coefficients_from_moments(*moments))[0, 0] + 0.5) * (high - low)
    return peak
