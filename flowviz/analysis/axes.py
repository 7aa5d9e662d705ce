"""The scale and range that suit a channel, judged from the file's keywords and from its values."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.cache import cached
from flowviz.analysis.settings import AxisSettings, Interval
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.matrix_choice import Compensation, compensate
from flowviz.cytometry.roles import Role, is_stain, role_of, title_of
from flowviz.cytometry.sample import Rows, Sample
from flowviz.cytometry.scales import AXIS_SCALES, Floats, Scale, Signal, negative_reach, quick_forward
from flowviz.density.binning.bounds import automatic_bounds
from flowviz.errors import FlowvizError

LOOK = 50_000  # events that decide an axis
USUAL_TOP, MOST_DECADES = 262144.0, 8.0
TRANSFORMED_LIMIT = 20.0  # no instrument's raw stains all stay below this, and no transformed ones pass it
LOW_RESOLUTION = 4096  # a range so short is a linear amplifier, as used for DNA content
SQUASHED = 0.07  # a median this close to the start of a linear axis hides half the cells
_MASS_CYTOMETER = re.compile(r"cytof(?!l)|helios|dvs|fluidigm", re.IGNORECASE)


@dataclass(frozen=True)
class Axis:
    channel: Channel
    scale: Scale
    bounds: Interval  # positions along the scale

    @property
    def title(self) -> str:
        return title_of(self.channel)

    @property
    def limits(self) -> Interval:
        """The bounds in the channel's original units."""
        low, high = self.scale.inverse(self.bounds).tolist()
        return low, high

    def placer(self) -> Callable[[NDArray[np.floating]], NDArray[np.float32]]:
        """Gives positions in single precision. Off-scale values are on the ends, and missing ones NaN.

        Keep it for a whole pass over the events: it holds a table that is slow to make.
        """
        forward = quick_forward(self.scale)

        def place(values: NDArray[np.floating]) -> NDArray[np.float32]:
            with np.errstate(over="ignore", invalid="ignore"):
                positions = forward(values.astype(np.float32))
            return positions.clip(*self.bounds, out=positions)

        return place


def spread_rows(n_events: int, most: int) -> Rows:
    """At most so many rows, in runs spread over the file, so that few of its pages are read."""
    if n_events <= most:
        return slice(None)
    runs = 200
    starts = np.linspace(0, n_events - most // runs, runs).astype(np.intp)
    return (starts[:, None] + np.arange(most // runs)).ravel()


@cached
def resolve_axis(
    sample: Sample, settings: AxisSettings, compensation: Compensation, look: int = LOOK
) -> Axis:
    """Fill in whatever the settings leave automatic, from a look at so many events."""
    channel = sample.channel(settings.channel)
    rows = slice(0) if settings.is_complete else spread_rows(sample.n_events, look)
    values = compensate(sample, compensation).values(channel, rows=rows)
    values = np.sort(values[np.isfinite(values)])
    if len(values) == 0:
        values = np.zeros(1)
    chosen = AXIS_SCALES[settings.scale or _automatic_scale(sample, channel, values)]
    signal = Signal(_top(channel, values), _noise(channel, values), _is_mass(sample, channel))
    scale = chosen(**chosen.automatic(signal) | settings.parameters_for(chosen))
    bounds = _automatic_bounds(scale, channel, values)
    return Axis(channel, scale, in_float32(_with_user_limits(scale, bounds, settings, title_of(channel))))


def in_float32(bounds: Interval) -> Interval:
    """Bounds that float32 holds exactly, so that an event clamped onto one is not past it."""
    return float(np.float32(bounds[0])), float(np.float32(bounds[1]))


def _with_user_limits(scale: Scale, bounds: Interval, settings: AxisSettings, title: str) -> Interval:
    limits = (settings.low, settings.high)
    if scale.spacing == "log" and any(limit is not None and limit <= 0 for limit in limits):
        raise FlowvizError(f"{title} is on a log scale, so its range must lie above zero.")
    low, high = (b if v is None else float(scale.forward(v)) for b, v in zip(bounds, limits, strict=True))
    if not 1e-6 * max(abs(low), abs(high), 1e-20) < high - low < 1e30:
        start, end = scale.inverse([low, high])
        raise FlowvizError(f"The range of {title} must run upwards, not from {start:.6g} to {end:.6g}.")
    return low, high


def _automatic_scale(sample: Sample, channel: Channel, values: Floats) -> str:
    role = role_of(channel)
    if role is Role.OTHER or channel.stored_as_log:
        return "linear"
    if channel.log_floor is not None:
        return "log"
    low, high = _linear_bounds(channel, values)
    squashed = _quantile(values, 0.5) - low < SQUASHED * (high - low)
    if role in (Role.FORWARD_SCATTER, Role.SIDE_SCATTER):
        if not squashed and channel.preferred_scale != "log":
            return "linear"
        return "log" if _quantile(values, 0.01) > 0 else "logicle"
    if _stains_are_transformed(sample):
        return "linear"
    if _is_mass(sample, channel):
        return "arcsinh"
    if channel.top is not None and channel.preferred_scale != "log" and values[0] >= 0:
        # Some sorters store logarithms without saying so: then even dim cells sit far up the range.
        linear_amplifier = channel.top <= LOW_RESOLUTION and not squashed
        if linear_amplifier or _quantile(values, 0.05) > channel.top / 10:
            return "linear"
    return "logicle"


def _is_mass(sample: Sample, channel: Channel) -> bool:
    return role_of(channel) is Role.MASS or bool(_MASS_CYTOMETER.search(sample.instrument))


@cached
def _stains_are_transformed(sample: Sample) -> bool:
    """Whether another program has already put the stains on an arcsinh or logicle scale."""
    stains = [channel for channel in sample.channels if is_stain(channel)]
    values = np.abs(sample.columns(stains, False, spread_rows(sample.n_events, 2000)))
    large = np.count_nonzero(values > TRANSFORMED_LIMIT, axis=0) > 0.002 * len(values)
    return bool(np.mean(large) < 0.1)  # a counter or two may pass for a stain


def _quantile(ascending: Floats, share: float) -> float:
    """Never the very last event of a fair number, which may be wild."""
    spare = 1 if len(ascending) > 20 else 0
    return float(ascending[min(max(int(share * len(ascending)), spare), len(ascending) - 1 - spare)])


def _linear_bounds(channel: Channel, values: Floats) -> Interval:
    low, high = automatic_bounds(values)
    role = role_of(channel)
    if role in (Role.FORWARD_SCATTER, Role.SIDE_SCATTER) and _quantile(values, 0.02) >= 0:
        # Aggregates trail far above the cells; it is better to pile them up than to squash the cells.
        crowd = max(_quantile(values, 0.98), min(_quantile(values, 0.999), 2 * _quantile(values, 0.95)))
        if crowd > 0:
            low, high = 0.0, 1.3 * crowd
    elif values[0] >= 0 and values[-1] > 0 and low < high / 4:
        low = 0.0
    top = channel.top
    if (
        top is not None
        and not channel.is_time
        and low == 0 < top / 2 < high
        and _quantile(values, 0.999) <= top
    ):
        high = top
    return low, high


def _top(channel: Channel, values: Floats) -> float:
    """The instrument's range, unless the values show that it is wrong or the file gives none."""
    brightest = max(_quantile(values, 0.9995), 1e-9)
    if channel.top is not None and brightest <= 1.2 * channel.top:
        return channel.top
    if 1e4 < brightest <= USUAL_TOP:
        return USUAL_TOP
    return 10.0 ** math.ceil(math.log10(brightest))


def _upper_limit(channel: Channel, values: Floats) -> float:
    """The top of the range, unless that would leave two decades or more empty."""
    top, brightest = _top(channel, values), _quantile(values, 0.9995)
    if channel.log_floor is not None or not 0 < brightest < top / 100:
        return max(top, brightest)
    return math.pow(10, math.ceil(math.log10(brightest)) + 0.5)


def _log_limits(channel: Channel, values: Floats) -> Interval:
    high, positive = _upper_limit(channel, values), values[values > 0]
    if channel.log_floor is not None:
        return channel.log_floor, high
    if len(positive) == 0:
        return high / 1e4, high
    dimmest = 10.0 ** math.floor(math.log10(_quantile(positive, 0.005)))
    return min(max(dimmest, high / 10**MOST_DECADES), high / 10), high


def _noise(channel: Channel, values: Floats) -> float:
    """How far around zero a scale should stay linear."""
    positive = values[values > 0]
    dimmest = _quantile(positive, 0.05) if len(positive) else 1.0
    return negative_reach(values) or min(dimmest, _top(channel, values) / 1000)


def _automatic_bounds(scale: Scale, channel: Channel, values: Floats) -> Interval:
    if scale.spacing == "biexponential":
        return _biexponential_bounds(scale, channel, values)
    limits = _linear_bounds(channel, values) if scale.spacing == "linear" else _log_limits(channel, values)
    low, high = scale.forward(limits).tolist()
    return low, high


def _biexponential_bounds(scale: Scale, channel: Channel, values: Floats) -> Interval:
    lowest, zero, high = scale.forward([_quantile(values, 0.002), 0, _upper_limit(channel, values)]).tolist()
    margin = (0.09 if lowest < zero else 0.04) * (high - zero)
    low, last = min(lowest, zero) - margin, float(scale.forward(values[0]))
    if low - margin / 2 < last < low:  # not worth piling up
        low = last - margin / 10
    return max(low, zero - (high - zero)), high
