"""The scale and range that suit a channel, from what it holds and from a look at its values.

Throughout, `values` are finite and ascending, and there is at least one.
"""

import math

import numpy as np

from flowviz.analysis.settings import Interval
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import ChannelKind, Kind
from flowviz.cytometry.channel_values import MOST_CODES, quantile
from flowviz.cytometry.scales import Floats, Scale, Signal, negative_reach
from flowviz.density.binning.bounds import automatic_bounds

USUAL_TOP, MOST_DECADES = 262144.0, 8.0
LOW_RESOLUTION = 4096  # a range so short is a linear amplifier, as used for DNA content
SQUASHED = 0.07  # a median this close to the start of a linear axis hides half the cells
RARE = 0.002  # the smallest share of the events that a scatter axis is lengthened for
POPULATION_REACH = 1.12  # most of a population's scatter is within this factor of its middle


def automatic_scale(channel: Channel, holds: ChannelKind, values: Floats) -> str:
    """The name of the scale for `channel`."""
    if holds.on_display_scale or holds.kind is Kind.TIME:
        return "linear"
    if holds.kind is Kind.NOT_A_STAIN:
        return "logicle" if _spans_decades(values) else "linear"
    if channel.log_floor is not None:
        return "log"
    if holds.kind is Kind.ION_COUNTS:
        return "arcsinh"
    if quantile(values, 0.9995) <= 0 and values[0] < 0:  # there is no bright end to compress
        return "linear"
    low, high = _linear_limits(channel, holds, values)
    squashed = quantile(values, 0.5) - low < SQUASHED * (high - low)
    if holds.kind.is_scatter:
        if not squashed and channel.preferred_scale != "log":
            return "linear"
        return "log" if quantile(values, 0.01) > 0 else "logicle"
    if channel.top is not None and channel.preferred_scale != "log" and values[0] >= 0:
        # Some sorters store logarithms without saying so: then even dim cells sit far up the range.
        linear_amplifier = channel.top <= LOW_RESOLUTION and not squashed
        if linear_amplifier or quantile(values, 0.05) > channel.top / 10:
            return "linear"
    return "logicle"


def _spans_decades(values: Floats) -> bool:
    """As an image's total intensity does, and neither widths, codes nor a map's coordinates."""
    dim, bright = max(quantile(values, 0.5), -quantile(values, 0.01)), quantile(values, 0.99)
    return 0 < dim < SQUASHED * bright and len(np.unique(values)) > MOST_CODES


def signal_of(channel: Channel, holds: ChannelKind, values: Floats) -> Signal:
    """What a scale chooses its automatic parameters from."""
    top, positive = _top(channel, values), values[values > 0]
    dimmest = quantile(positive, 0.05) if len(positive) else 1.0
    return Signal(top, negative_reach(values) or min(dimmest, top / 1000), holds.kind is Kind.ION_COUNTS)


def bounds_on(scale: Scale, channel: Channel, holds: ChannelKind, values: Floats) -> Interval:
    """The axis's ends, as positions along `scale`."""
    if scale.spacing == "biexponential":
        return _biexponential_bounds(scale, channel, values)
    is_linear = scale.spacing == "linear"
    limits = _linear_limits(channel, holds, values) if is_linear else _log_limits(channel, values)
    low, high = scale.forward(limits).tolist()
    return low, high


def _linear_limits(channel: Channel, holds: ChannelKind, values: Floats) -> Interval:
    if holds.resolution and quantile(values, 0.002) >= 0 and quantile(values, 0.998) <= holds.resolution:
        return 0.0, float(holds.resolution)
    low, high = automatic_bounds(values)
    if holds.kind.is_scatter and quantile(values, 0.02) >= 0:
        # Aggregates trail far above the cells; it is better to pile them up than to squash the cells.
        crowd = max(quantile(values, 0.98), min(quantile(values, 0.999), 2 * quantile(values, 0.95)))
        if crowd > 0:
            low, high = 0.0, 1.3 * max(crowd, _last_population(values, crowd))
    elif values[0] >= 0 and values[-1] > 0 and low < high / 4:
        low = 0.0
    top = channel.top
    is_clock = holds.kind is Kind.TIME
    if top is not None and not is_clock and low == 0 < top / 2 < high and quantile(values, 0.999) <= top:
        high = top
    return low, high


def _last_population(values: Floats, start: float) -> float:
    """The middle of the highest population above `start`, such as counting beads; 0 if there is none.

    A trail of aggregates only thins out. A population is clearly denser than some stretch below it.
    """
    values = values[values < 0.99 * values[-1]]  # events that saturate the detector pile up too
    if len(values) == 0 or values[-1] <= start:
        return 0.0
    middles = np.geomspace(start / 2, values[-1], 200)
    ends = np.searchsorted(values, [middles / POPULATION_REACH, middles * POPULATION_REACH])
    counts = ends[1] - ends[0]
    valleys = np.minimum.accumulate(counts)
    stands_out = (counts > 2 * valleys) & (counts - valleys > 4 * np.sqrt(counts + valleys))
    found = np.flatnonzero(stands_out & (counts >= RARE * len(values)))
    return float(values[(ends[0, found[-1]] + ends[1, found[-1]]) // 2]) if len(found) else 0.0


def _reach(values: Floats) -> float:
    """How far from zero the values go, on either side."""
    return max(quantile(values, 0.9995), -quantile(values, 0.05))


def _top(channel: Channel, values: Floats) -> float:
    """The instrument's range, unless the values show that it is wrong or the file gives none."""
    brightest = max(_reach(values), 1e-9)
    if channel.top is not None and brightest <= 1.2 * channel.top:
        return channel.top
    if 1e4 < brightest <= USUAL_TOP:
        return USUAL_TOP
    return 10.0 ** math.ceil(math.log10(brightest))


def _upper_limit(channel: Channel, values: Floats) -> float:
    """The top of the range, unless that would leave two decades or more empty."""
    top, brightest = _top(channel, values), _reach(values)
    if channel.log_floor is not None or not 0 < brightest < top / 100:
        return max(top, brightest)
    return math.pow(10, math.ceil(math.log10(brightest)) + 0.5)


def _log_limits(channel: Channel, values: Floats) -> Interval:
    high, positive = _upper_limit(channel, values), values[values > 0]
    if channel.log_floor is not None:
        return channel.log_floor, high
    if len(positive) == 0:
        return high / 1e4, high
    dimmest = 10.0 ** math.floor(math.log10(quantile(positive, 0.005)))
    return min(max(dimmest, high / 10**MOST_DECADES), high / 10), high


def _biexponential_bounds(scale: Scale, channel: Channel, values: Floats) -> Interval:
    lowest, zero, high = scale.forward([quantile(values, 0.002), 0, _upper_limit(channel, values)]).tolist()
    margin = (0.09 if lowest < zero else 0.04) * (high - zero)
    low, last = min(lowest, zero) - margin, float(scale.forward(values[0]))
    if low - margin / 2 < last < low:  # not worth piling up
        low = last - margin / 10
    return max(low, zero - (high - zero)), high
