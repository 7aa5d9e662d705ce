"""An axis: a channel on a scale, between bounds, from the user's settings and the automatic ones."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.automatic_axes import automatic_scale, bounds_on, signal_of
from flowviz.analysis.cache import cached
from flowviz.analysis.far_axes import LinearFrom, brought_near
from flowviz.analysis.settings import AxisSettings, Interval
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.gates.dimensions import seconds_per_tick
from flowviz.cytometry.matrix_choice import Compensation, compensate
from flowviz.cytometry.roles import title_of
from flowviz.cytometry.sample import Rows, Sample
from flowviz.cytometry.scales import AXIS_SCALES, Linear, Scale, quick_forward
from flowviz.cytometry.spread_rows import spread_rows
from flowviz.cytometry.ticks import Ticks
from flowviz.errors import FlowvizError

LOOK = 50_000  # events that decide an axis


@dataclass(frozen=True)
class Axis:
    channel: Channel
    scale: Scale
    bounds: Interval  # positions along the scale
    step: float | None = None  # the seconds in a tick, for time that is shown in seconds

    @property
    def shown_unit(self) -> float:
        """What the channel's values are multiplied by wherever the axis shows them."""
        return self.step or 1.0

    @property
    def ticks(self) -> Ticks:
        return self.scale.ticks(*self.bounds, self.shown_unit)

    @property
    def title(self) -> str:
        title = title_of(self.channel) + " (s)" * bool(self.step)
        return self.scale.titled(title, self.shown_unit) if isinstance(self.scale, LinearFrom) else title

    @property
    def limits(self) -> Interval:
        """The bounds in the channel's original units."""
        low, high = self.scale.inverse(self.bounds).tolist()
        return low, high

    def placer(self) -> Callable[[NDArray[np.floating]], NDArray[np.float32]]:
        """Gives positions in single precision. Off-scale values are on the ends, and missing ones NaN.

        Keep it for a whole pass over the events: it holds a table that is slow to make.
        """
        origin = self.scale.origin if isinstance(self.scale, LinearFrom) else 0
        forward = quick_forward(Linear() if origin else self.scale)

        def place(values: NDArray[np.floating]) -> NDArray[np.float32]:
            with np.errstate(over="ignore", invalid="ignore"):
                positions = forward((values - origin if origin else values).astype(np.float32))
            return positions.clip(*self.bounds, out=positions)

        return place


def _setting_unit(sample: Sample, settings: AxisSettings, name: str) -> float:
    """What the setting `name` is multiplied by in a box. Time is typed in seconds and kept in ticks."""
    with suppress(FlowvizError):  # an unmixed dye, or a channel that this tube lacks
        if name in ("low", "high"):
            return seconds_per_tick(sample, sample.channel(settings.channel)) or 1.0
    return 1.0


def as_typed(sample: Sample, settings: AxisSettings, name: str) -> Any:
    """The setting `name`, as its box shows it."""
    value, unit = getattr(settings, name), _setting_unit(sample, settings, name)
    return value if value is None or unit == 1 else float(f"{value * unit:.12g}")


def with_typed(sample: Sample, settings: AxisSettings, name: str, value: Any) -> AxisSettings:
    """The `settings`, with the `value` from the box for `name`."""
    kept = value / _setting_unit(sample, settings, name) if isinstance(value, int | float) else value
    return AxisSettings.parse({**dict(settings), name: kept})


def read_for(axes: Sequence[Axis], source: Sample, rows: Rows) -> NDArray[np.floating]:
    """The values that the axes' placers take, indexed [axis, event], as precisely as they need them."""
    channels = [axis.channel for axis in axes]
    if any(isinstance(axis.scale, LinearFrom) for axis in axes):
        return source.columns(channels, rows=rows).T
    return source.quick_columns(channels, rows).T


@cached
def resolve_axis(
    sample: Sample, settings: AxisSettings, compensation: Compensation, look: int = LOOK
) -> Axis:
    """Fill in whatever the settings leave automatic, from a look at so many events."""
    source = compensate(sample, compensation)
    channel = source.channel(settings.channel)
    rows = slice(0) if settings.is_complete else spread_rows(sample.n_events, look)
    values = source.values(channel, rows=rows)
    values = np.sort(values[np.isfinite(values)])
    if len(values) == 0:
        values = np.zeros(1)
    holds = kind_of(sample if channel.index < len(sample.channels) else source, channel)  # or an unmixed dye
    chosen = AXIS_SCALES[settings.scale or automatic_scale(channel, holds, values)]
    scale = chosen(**chosen.automatic(signal_of(channel, holds, values)) | settings.parameters_for(chosen))
    bounds = bounds_on(scale, channel, holds, values)
    scale, bounds = brought_near(scale, _with_user_limits(scale, bounds, settings, title_of(channel)))
    _check_rising(scale, bounds, title_of(channel))
    return Axis(channel, scale, in_float32(bounds), seconds_per_tick(sample, channel))


def in_float32(bounds: Interval) -> Interval:
    """Bounds that float32 holds exactly, so that an event clamped onto one is not past it."""
    return float(np.float32(bounds[0])), float(np.float32(bounds[1]))


def _with_user_limits(scale: Scale, bounds: Interval, settings: AxisSettings, title: str) -> Interval:
    limits = (settings.low, settings.high)
    if scale.spacing == "log" and any(limit is not None and limit <= 0 for limit in limits):
        raise FlowvizError(f"{title} is on a log scale, so its range must lie above zero.")
    low, high = (b if v is None else float(scale.forward(v)) for b, v in zip(bounds, limits, strict=True))
    return low, high


def _check_rising(scale: Scale, bounds: Interval, title: str) -> None:
    low, high = bounds
    if not 1e-6 * max(abs(low), abs(high), 1e-20) < high - low < 1e30:
        start, end = scale.inverse([low, high])
        raise FlowvizError(f"The range of {title} must run upwards, not from {start:.6g} to {end:.6g}.")
