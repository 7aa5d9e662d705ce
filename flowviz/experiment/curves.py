"""Each tube's density along one channel, on an axis that they share, with the range gates on it."""

import threading
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import cachetools
import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.axes import Axis, resolve_axis
from flowviz.analysis.gate_placement import placements
from flowviz.analysis.maps import smooth
from flowviz.analysis.settings import AxisSettings, Plane, Selection, Smoothing
from flowviz.cytometry.gates import Rectangle
from flowviz.cytometry.roles import title_of
from flowviz.errors import FlowvizError
from flowviz.experiment import measures
from flowviz.experiment.definitions import HistogramPlot
from flowviz.experiment.document import SampleEntry
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.tube import ChannelKey, Tube

Floats = NDArray[np.float64]

KEPT_CURVES = 4000  # at four kilobytes each


@dataclass(frozen=True)
class Range:
    id: str
    name: str
    low: float  # positions along the axis, within its bounds
    high: float
    share: float  # of the curve's events


@dataclass(frozen=True, eq=False)
class TubeCurve:
    positions: Floats
    heights: Floats
    top: float  # where to cut it, so that a pile at an end does not flatten the rest
    events: int
    piled: float  # the share of them that lie on an end of the axis
    tube: str
    channel: str  # as this tube titles it
    ranges: tuple[Range, ...]
    provenance: measures.Provenance


Curves = dict[str | None, TubeCurve | FlowvizError]  # by population


def tube_curves(
    gatherer: Gatherer, plot: HistogramPlot, entries: Sequence[SampleEntry]
) -> tuple[Axis, dict[str, Curves]]:
    """The shared axis, and the curves that a `plot` needs from each of these `entries`, by sample id."""
    if any(key is not None and key not in gatherer.document.gates for key in plot.populations):
        raise FlowvizError(measures.DELETED_GATE)
    axis, settings = _shared_axis(gatherer, plot.channel, entries)
    curves: dict[str, Curves] = {entry.id: {} for entry in entries}
    for key in plot.populations:

        def work(tube: Tube, population: str | None = key) -> TubeCurve:
            plane = tube.on(Plane(x=settings, y=settings, selection=Selection(population=population)))
            if not measures.count_of(tube, population):
                raise FlowvizError(measures.NO_EVENTS)
            ranges = _ranges(tube, plane) if plot.gates else ()
            title = title_of(measures.channel_of(tube, plot.channel))
            state = measures.provenance(tube, [population, *(each.id for each in ranges)])
            return TubeCurve(*_estimate(tube, plane, plot.smoothing), tube.name, title, ranges, state)

        found = gatherer.each((settings, key, plot.smoothing, plot.gates), entries, work)
        for entry, curve in zip(entries, found, strict=True):
            curves[entry.id][key] = curve
    return axis, curves


def _shared_axis(
    gatherer: Gatherer, channel: ChannelKey, entries: Sequence[SampleEntry]
) -> tuple[Axis, AxisSettings]:
    """That of the first tube with the channel, which suits all the tubes of its panel."""
    refusals = []
    for entry in entries:
        try:
            tube = gatherer.tube(entry)
            settings = tube.on(tube.plane(channel, channel)).x
            axis = resolve_axis(tube.sample, settings, tube.compensation)
        except FlowvizError as refusal:
            refusals.append(refusal)
        else:
            return axis, settings.with_scale(axis.scale).but(low=axis.limits[0], high=axis.limits[1])
    raise refusals[0]


def _estimate_key(tube: Tube, plane: Plane, factor: float) -> Hashable:
    return measures.decided_by(tube, plane.selection.population), tube.compensation, plane.x, factor


@cachetools.cached(cachetools.LRUCache(KEPT_CURVES), key=_estimate_key, lock=threading.Lock())
def _estimate(tube: Tube, plane: Plane, factor: float) -> tuple[Floats, Floats, float, int, float]:
    smoothed = smooth(tube.sample, plane, Smoothing(factor=factor), "x")
    density, projection = smoothed.density, smoothed.projection
    piled = sum(pile.count for pile in projection.piles) / projection.n_events
    return density.axes[0], density.values, 1.5 * density.peak, projection.n_events, piled


def _ranges(tube: Tube, plane: Plane) -> tuple[Range, ...]:
    parent, found = plane.selection.population, []
    for population in tube.gates.populations:
        region = population.gate.region(population.id) if population.parent == parent else None
        if not isinstance(region, Rectangle) or len(region.dimensions) != 1 or population.gate.absent:
            continue
        for place in placements(tube.sample, plane, region):
            low, high = place.sides(region.limits[0]).clip(*place.axis.bounds).tolist()
            share = measures.count_of(tube, population.id) / max(measures.count_of(tube, parent), 1)
            found.append(Range(population.id, population.name, low, high, share))
    return tuple(found)
