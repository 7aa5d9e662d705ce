"""The steady stretches of a run as a gate's shape, on time against another channel."""

import numpy as np

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.gates import Dimension, Rectangle, Rings
from flowviz.cytometry.gates.dimensions import OPEN, is_clock
from flowviz.cytometry.gates.shapes import Ring
from flowviz.cytometry.runs.clock import Clock, lap_counter, read_clock
from flowviz.cytometry.runs.steadiness import Run, measured_channels
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError


def whole_run(sample: Sample) -> Rectangle:
    """A shape with no limits, on the channels that `steady_shape` would use for `sample`."""
    clock = read_clock(sample)
    channels = [clock.channel, _beside(sample, clock)] if clock else [sample.channels[0]]
    return Rectangle(tuple(_dimension(sample, channel) for channel in channels), (OPEN,) * len(channels))


def steady_shape(sample: Sample, run: Run) -> Rectangle | Rings:
    """The shape that holds all events of `sample` but those in the unsteady stretches of its `run`."""
    if not run.stretches or (clock := read_clock(sample)) is None:
        return whole_run(sample)
    times = clock.times
    spare = 0.02 * (times[-1] - times[0])
    cuts = [end for stretch in run.stretches for end in (stretch.start, stretch.end)]
    pairs = np.reshape([times[0] - spare, *cuts, times[-1] + spare], (-1, 2)).tolist()
    steady = [(start, end) for start, end in pairs if end > times[0] and start <= times[-1]]
    if not steady:
        raise FlowvizError("No part of this run is steady.")
    if clock.period:
        return _by_laps(sample, clock, clock.period * (clock.step or 1.0), steady)
    other = _beside(sample, clock)
    values = sample.values(other)
    low, high = np.quantile(np.append(values[np.isfinite(values)], [0, 1]), [0, 1]).tolist()
    # With the clamp, the boxes hold every value of the other channel, under any compensation.
    upright, spare = _dimension(sample, other, (low, high)), 0.02 * (high - low)
    boxes = tuple(_box(start, end, low - spare, high + spare) for start, end in steady)
    return Rings((_dimension(sample, clock.channel), upright), boxes)


def _by_laps(sample: Sample, clock: Clock, period: float, steady: list[tuple[float, float]]) -> Rings:
    """Each time comes round once in every lap, so the gate needs the lap as its second channel."""
    if (counter := lap_counter(sample, clock)) is None:
        raise FlowvizError(
            "Its clock starts again during the run, so a gate on time would remove steady events as well."
        )
    first = float(sample.values(counter, rows=clock.rows[:1])[0] - clock.ticks[0] // (clock.period or 1))
    boxes = tuple(
        _box(
            max(start - lap * period, -0.02 * period),
            min(end - lap * period, 1.02 * period),
            first + lap - 0.4,
            first + lap + 0.4,
        )
        for start, end in steady
        for lap in range(int(start // period), int(end // period) + 1)
    )
    return Rings((_dimension(sample, clock.channel), _dimension(sample, counter)), boxes)


def _box(left: float, right: float, bottom: float, top: float) -> Ring:
    return (left, bottom), (right, bottom), (right, top), (left, top)


def _beside(sample: Sample, clock: Clock) -> Channel:
    others = [channel for channel in sample.channels if channel != clock.channel]
    return next(iter([*measured_channels(sample), *others]), clock.channel)


def _dimension(
    sample: Sample, channel: Channel, clamp: tuple[float | None, float | None] = OPEN
) -> Dimension:
    is_named = channel.name and sum(each.name == channel.name for each in sample.channels) == 1
    return Dimension(
        channel.name if is_named else channel.index, clamp=clamp, in_seconds=is_clock(channel.name)
    )
