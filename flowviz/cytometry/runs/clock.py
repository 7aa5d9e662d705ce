"""When each event of a sample passed the laser."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.gates.dimensions import is_clock, seconds_per_tick
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Floats


@dataclass(frozen=True, eq=False)
class Clock:
    """The events that have a time, earliest first."""

    channel: Channel
    rows: NDArray[np.intp]
    ticks: Floats  # as stored, but counting on where the clock started again from zero
    step: float | None  # the seconds in a tick, if the file says
    period: float | None  # the ticks after which it starts again, if it did so in this run

    @property
    def times(self) -> Floats:
        """In seconds or, where the file gives no step, in ticks."""
        return self.ticks * (self.step or 1.0)


def read_clock(sample: Sample) -> Clock | None:
    """None if no channel of `sample` tells the time. One that holds a single value does not."""
    for channel in sorted((c for c in sample.channels if c.is_time), key=lambda c: not is_clock(c.name)):
        stored = sample.values(channel, compensated=False)
        rows = np.flatnonzero(np.isfinite(stored))
        ticks = stored[rows]
        if len(ticks) and ticks.min() < ticks.max():
            if period := _period(channel, ticks):
                ticks = ticks + period * np.cumsum(np.rint(-np.diff(ticks, prepend=ticks[0]) / period))
            order = np.argsort(ticks, kind="stable")
            return Clock(channel, rows[order], ticks[order], seconds_per_tick(sample, channel), period)
    return None


def _period(channel: Channel, ticks: Floats) -> float | None:
    """A counter that overflows creeps up to the top of its range and falls to zero. Shuffled events jump."""
    last, steps = float(ticks.max()), np.diff(ticks)
    if ticks.min() < 0 or steps.min() > -last / 2:
        return None
    for period in (channel.top or 0.0, 2.0 ** np.ceil(np.log2(last + 1))):
        if 0.97 * period < last <= period and np.median(np.abs(steps)) < period / 20:
            return float(period)
    return None


def lap_counter(sample: Sample, clock: Clock) -> Channel | None:
    """The channel in which some instruments count how often their `clock` has started again."""
    laps = clock.ticks // (clock.period or np.inf)
    for channel in (c for c in sample.channels if c.is_time and c != clock.channel):
        if np.ptp(sample.values(channel, compensated=False, rows=clock.rows) - laps) == 0:
            return channel
    return None
