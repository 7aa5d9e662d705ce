"""The events of a control that can be trusted: recorded values, with none saturated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.compensation import name_before_compensation
from flowviz.cytometry.roles import is_pulse_height, names_forward_scatter, names_side_scatter, other_role_in
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.spread_rows import spread_rows
from flowviz.errors import FlowvizError

MOST_EVENTS = 200_000  # of one control: enough for a stain on one cell in 5,000
FEWEST_EVENTS = 50
LINEAR_SHARE = 0.95  # of a detector's range; the response flattens just below the top

Floats = NDArray[np.floating]
Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class ControlEvents:
    light: Floats  # indexed [detector, event]
    scatter: Floats  # indexed [forward or side, event]; it has no rows if the file lacks either
    saturated: Floats  # the light of the events that were left out


def detectors_of(sample: Sample) -> list[Channel]:
    """The fluorescence channels that a matrix can apply to. Of a pulse's area and height, the area."""
    raw = [
        channel
        for channel in sample.recorded_channels
        if kind_of(sample, channel).kind.is_fluorescence
        and not channel.stored_as_log
        and name_before_compensation(channel.name) is None
    ]
    areas = [channel for channel in raw if not is_pulse_height(channel)]
    return areas if len(areas) > 1 else raw


def scatter_of(sample: Sample) -> list[Channel]:
    """Forward and side scatter, or nothing if either is missing."""
    pair = []
    for is_named in (names_forward_scatter, names_side_scatter):
        found = [c for c in sample.recorded_channels if is_named(c.name) and not other_role_in(c.name)]
        pair += sorted(found, key=is_pulse_height)[:1]
    return pair if len(pair) == 2 else []


def read_control(sample: Sample, detectors: Sequence[str]) -> ControlEvents:
    """A control's recorded values in these detectors, whatever matrix its file holds."""
    if sample.already_compensated:
        raise FlowvizError("Its values were saved compensated or unmixed. Export the raw file.")
    named = {channel.name: channel for channel in sample.recorded_channels}
    if lacking := [name for name in detectors if name not in named]:
        raise FlowvizError(f"It lacks the detector “{lacking[0]}”, which the other controls have.")
    channels = [named[name] for name in detectors]
    positions = [channel.index for channel in channels + scatter_of(sample)]
    values = np.asarray(sample.events.read(positions, spread_rows(sample.n_events, MOST_EVENTS)), np.float32)
    if not (finite := np.isfinite(values).all(axis=0)).all():
        values = values.compress(finite, axis=1)
    if values.shape[1] < FEWEST_EVENTS:
        raise FlowvizError(f"It has only {values.shape[1]} events. Record a few thousand.")
    light, saturated = values[: len(channels)], np.zeros(values.shape[1], bool)
    for channel, row in zip(channels, light, strict=True):
        saturated |= _saturated(row, channel)
    if np.count_nonzero(~saturated) < FEWEST_EVENTS:
        raise FlowvizError("Nearly all of its events are off scale. Use less stain or a lower gain.")
    kept = values.compress(~saturated, axis=1)
    return ControlEvents(kept[: len(channels)], kept[len(channels) :], light[:, saturated])


def _saturated(values: Floats, channel: Channel) -> NDArray[np.bool_]:
    """A file may overstate its range or state none, so a pile on the largest value counts too."""
    largest = values.max()
    if channel.top and LINEAR_SHARE * channel.top <= largest <= 1.5 * channel.top:
        return np.asarray(values >= LINEAR_SHARE * channel.top)
    is_pile = 3 <= np.count_nonzero(values == largest) < len(values) and largest > 1000
    return np.asarray(values >= (LINEAR_SHARE * largest if is_pile else np.inf))


def evenly(rows: Rows, most: int) -> Rows:
    """At most so many of `rows`, evenly spaced."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)]


def thinned(values: Floats, most: int) -> Floats:
    """At most so many columns of `values`, in double precision."""
    return values[:, evenly(np.arange(values.shape[1]), most)].astype(np.float64)


def quantiles(values: Floats, shares: Sequence[float]) -> Floats:
    """Along the last axis, a row for each share. One sort is several times quicker than `np.quantile`."""
    places = np.rint(np.multiply(shares, values.shape[-1] - 1)).astype(np.intp)
    return np.moveaxis(np.sort(values)[..., places], -1, 0)


def robust_sd(values: Floats) -> Floats:
    """Half the span of the middle 68 %, along the last axis."""
    low, high = quantiles(values, [0.1587, 0.8413])
    return np.asarray((high - low) / 2)


def lowest_cloud(values: Floats) -> tuple[float, float]:
    """The centre and standard deviation of the dimmest cloud that holds at least a few percent."""
    ordered = np.sort(values[:: max(1, len(values) // 5000)])
    end = max(len(ordered) // 12, min(len(ordered), 20))
    for _ in range(40):  # grow upwards from the dimmest events until the cloud ends
        low, centre, high = (float(ordered[int(share * (end - 1))]) for share in (0.1587, 0.5, 0.8413))
        spread = max(centre - low, (high - low) / 2)
        reached = int(np.searchsorted(ordered, centre + 3.5 * spread, "right"))
        if high == centre or not spread:  # a pile on the floor of a log amplifier: go past it
            reached = max(reached, min(len(ordered), int(1.25 * np.searchsorted(ordered, high, "right"))))
        if reached <= end:
            break
        end = reached
    return centre, spread
