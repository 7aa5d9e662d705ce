"""A run's flow rate, and each channel's quartiles, over time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from flowviz.analysis.axes import Axis, resolve_axis
from flowviz.analysis.cache import cached
from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.comparison import QUICK_LOOK
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.runs.clock import read_clock
from flowviz.cytometry.runs.steadiness import measured_channels, time_bins
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Floats
from flowviz.errors import FlowvizError

POINTS, EVENTS_PER_POINT = 250, 40
LOOK = 400  # events for each point of a channel's trace
FEWEST = 5  # events for a median


@dataclass(frozen=True, eq=False)
class RunTraces:
    edges: Floats  # in seconds, ticks or, with no clock, events
    rates: Floats | None  # events in each unit of time, between the edges; None with no clock
    axes: tuple[Axis, ...]  # one for each scatter channel and stain
    quartiles: Floats  # positions on those axes, indexed [channel, quartile, bin]; NaN with too few events


@cached
def run_traces(sample: Sample) -> RunTraces:
    """Of the values as stored. A `sample` with no clock is traced in the order of its file."""
    if sample.n_events < 2 * FEWEST:
        raise FlowvizError(f"{sample.name} has too few events to show a run.")
    clock = read_clock(sample)
    rows = clock.rows if clock else np.arange(sample.n_events)
    times = clock.times if clock else rows.astype(float)
    edges = time_bins(times, POINTS, EVENTS_PER_POINT)
    firsts, channels = np.searchsorted(times, edges), measured_channels(sample)
    axes = tuple(
        resolve_axis(sample, AxisSettings(channel=key_of(sample, channel)), "none", QUICK_LOOK)
        for channel in channels
    )
    quartiles = np.full((len(axes), 3, len(edges) - 1), np.nan)
    for at, (first, last) in enumerate(pairwise(firsts)):
        if axes and last - first >= FEWEST:
            values = sample.columns(channels, False, rows[first : last : 1 + (last - first) // LOOK])
            values = np.sort(values, axis=0)  # which puts missing values last
            ranks = np.outer([0.25, 0.5, 0.75], np.count_nonzero(~np.isnan(values), axis=0)).astype(int)
            quartiles[:, :, at] = np.take_along_axis(values, ranks, axis=0).T
    for axis, values in zip(axes, quartiles, strict=True):
        values[:] = axis.scale.forward(values.clip(*axis.limits))
    return RunTraces(edges, np.diff(firsts) / np.diff(edges) if clock else None, axes, quartiles)
