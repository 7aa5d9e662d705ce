"""One sample's gates in FlowJo's terms: rectangles and polygons of plain values, with an axis a channel."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.gates import Dimension, Ellipsoid, Polygon, Ratio, Rectangle, Rings
from flowviz.cytometry.gates.dimensions import Limits, is_clock
from flowviz.cytometry.gates.outlines import outline
from flowviz.cytometry.matrix_choice import Compensation, compensate
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Arcsinh, Biexponential, Fasinh, Floats, Linear, Log, Logicle, Scale
from flowviz.cytometry.scales.base import LN10
from flowviz.cytometry.scales.biexponential import USUAL_TOP
from flowviz.errors import FlowvizError
from flowviz.io.flowjo.axes import DisplayAxis
from flowviz.io.flowjo.matrices import flowjo_name
from flowviz.io.flowjo.parameters import channel_gain

FAR = 1e10  # beyond any event
PREFIX = "Comp-"

Region = Rectangle | Polygon | Rings | Ellipsoid


@dataclass(frozen=True)
class Shown:
    """How the experiment shows a channel. What is automatic there is None."""

    scale: Scale | None = None
    low: float | None = None
    high: float | None = None


class SampleParameters:
    """FlowJo's names for the channels of `sample`, which is as it was read, under `compensation`."""

    def __init__(self, sample: Sample, compensation: Compensation) -> None:
        self.sample, self.source = sample, compensate(sample, compensation)
        spillover, recorded = self.source.spillover, self.source.recorded_channels
        # FlowJo names each row of a matrix after a detector. By the position of the channel that it makes:
        self.rows: dict[int, int] = {}
        if spillover and not spillover.dyes:
            self.rows = {position: position for position in spillover.channels}
        elif spillover:
            for dye, spectrum in zip(self.source.channels[len(recorded) :], spillover.matrix, strict=True):
                free = [
                    (dye.name == PREFIX + recorded[position].name, share, position)
                    for position, share in zip(spillover.channels, spectrum, strict=True)
                    if position not in self.rows.values()
                ]
                self.rows[dye.index] = max(free)[-1]

    def detector(self, position: int) -> str:
        """The name of the channel at `position` without FlowJo's prefix."""
        return flowjo_name(self.source.channels[self.rows.get(position, position)].name)

    def locate(self, dimension: Dimension) -> tuple[int, str]:
        """The position of the channel that `dimension` measures, and FlowJo's name for that."""
        if isinstance(dimension.channel, Ratio):
            raise FlowvizError("It is on a ratio of channels.")
        gated = compensate(self.sample, dimension.compensation)
        channel = gated.channel(dimension.channel)
        if [each.name for each in gated.channels].count(channel.name) > 1:
            raise FlowvizError(f"More than one channel is called “{channel.name}”.")
        if channel.index in self.rows and gated.spillover == self.source.spillover:
            return channel.index, PREFIX + self.detector(channel.index)
        is_dye = channel.index >= len(gated.recorded_channels)
        if is_dye or (gated.spillover and gated.spillover.weights(channel.index) != {channel.index: 1.0}):
            raise FlowvizError("It is pinned to another matrix, and FlowJo has one for each sample.")
        return channel.index, flowjo_name(channel.name)


def plain_limits(dimension: Dimension, limits: Limits) -> Limits:
    """A range on `dimension` as untransformed values with no clamp. It has at least one end."""
    bottom, top = dimension.place([-np.inf, np.inf])

    def value(limit: float) -> float:
        with np.errstate(over="ignore"):
            return (
                -FAR if limit <= bottom else FAR if limit > top else float(dimension.transform.inverse(limit))
            )

    low, high = (
        -FAR if limits[0] is None else value(limits[0]),
        FAR if limits[1] is None else value(limits[1]),
    )
    return None if low <= -FAR and high < FAR else max(low, -FAR), None if high >= FAR else high


@lru_cache(maxsize=256)  # most samples have the same gates
def plain_vertices(shape: Polygon | Rings | Ellipsoid, scales: tuple[Scale, ...]) -> Floats:
    """The polygon that holds the events of `shape` when its edges are straight on these `scales`."""
    if len(shape.dimensions) != 2:
        raise FlowvizError("It is an ellipsoid in more than two dimensions.")
    return outline(shape, scales, FAR)


def choose_axis(
    parameters: SampleParameters, channel: Channel, shown: Shown, gated: Sequence[tuple[Region, int]]
) -> DisplayAxis:
    """An axis on which all of a channel's gates lie, so that FlowJo's piles on its ends change no count.

    Args:
        parameters: The sample's.
        channel: One of `parameters.source`.
        shown: How the experiment shows it.
        gated: Each shape on that channel, and which of its dimensions that is.
    """
    sides = [end for shape, n in gated if isinstance(shape, Rectangle) for end in _ends(shape, n)]
    curved = [(shape, n) for shape, n in gated if not isinstance(shape, Rectangle)]
    corners = [end for shape, n in curved for end in _extremes(shape, n)]
    near = [each for each in (*sides, *corners) if abs(each) < FAR]
    top = channel.top or max([USUAL_TOP, *near])
    source = parameters.source
    is_stain = channel.index in parameters.rows or kind_of(source, channel).kind.is_stain
    # Only a linear axis can state a gain.
    is_linear = is_clock(channel.name) or channel_gain(source.keywords, channel.index + 1) != 1
    usual = Biexponential(top) if is_stain and top > 1e4 else Linear()
    scales = [*(shape.dimensions[n].transform for shape, n in curved), shown.scale or usual]
    for scale in [Linear()] if is_linear else scales:
        if scale.spacing == "linear":
            return _linear([shown.low or 0.0, shown.high or top], near)
        axis = _display(scale, shown, top)
        if axis is None or any(each <= axis.ends[0] for each in sides if each > -FAR):
            continue
        low, high = np.array(axis.ends) + np.abs(axis.ends) * [-1e-9, 1e-9]
        if any(abs(each) < FAR and not low <= each <= high for each in corners):
            continue
        ends_early = isinstance(scale, Biexponential) and max([*sides, *corners], default=0) > high
        if not (ends_early and (source.values(channel) >= axis.ends[1]).any()):
            return axis
    reach = 2 * max([top, *map(abs, near)])
    decades, cofactor = math.asinh(1000) / LN10, reach / 1000
    return DisplayAxis(Fasinh(reach, decades, math.asinh(max(-2 * min([0, *near]) / cofactor, 1)) / LN10))


def _ends(shape: Rectangle, n: int) -> Iterable[float]:
    return (end for end in plain_limits(shape.dimensions[n], shape.limits[n]) if end is not None)


def _extremes(shape: Polygon | Rings | Ellipsoid, n: int) -> list[float]:
    values = plain_vertices(shape, tuple(each.transform for each in shape.dimensions))[:, n]
    near = values[np.abs(values) < FAR]
    return [float(end) for each in (values, near) if len(each) for end in (each.min(), each.max())]


def _linear(ends: list[float], gated: list[float]) -> DisplayAxis:
    low, high = ends
    margin = (max([high, *gated]) - min([low, *gated])) / 100 or 1.0
    low = min([low, *(each - margin for each in gated if each <= low)])
    high = max([high, *(each + margin for each in gated if each >= high)])
    return DisplayAxis(Linear(), low, max(high, -2 * low, low + margin))  # FlowKit needs low + high above 0


def _display(scale: Scale, shown: Shown, top: float) -> DisplayAxis | None:
    """FlowJo's axis on which the same lines are straight as on `scale`."""
    high = shown.high if shown.high and shown.high > 0 else top
    if isinstance(scale, Log):
        low = shown.low if shown.low and 0 < shown.low < high else high / 1e6
        return DisplayAxis(Log(high, math.log10(high / low)))
    if isinstance(scale, Arcsinh):
        below = math.asinh(max(-(shown.low or -5 * scale.cofactor), 0) / scale.cofactor)
        return DisplayAxis(Fasinh(high, math.asinh(high / scale.cofactor) / LN10, below / LN10))
    return DisplayAxis(scale) if isinstance(scale, Biexponential | Logicle | Fasinh) else None


def axes_of(
    parameters: SampleParameters, shown: Mapping[int, Shown], regions: Iterable[Region]
) -> dict[str, DisplayAxis]:
    """By `detector` name. FlowKit gives a compensated channel its detector's scale, so the two share one."""
    gated: dict[str, list[tuple[Region, int]]] = {}
    for shape in regions:
        for n, dimension in enumerate(shape.dimensions):
            gated.setdefault(parameters.detector(parameters.locate(dimension)[0]), []).append((shape, n))
    channels = {parameters.detector(channel.index): channel for channel in parameters.source.channels}
    return {
        name: choose_axis(parameters, channel, shown.get(channel.index, Shown()), gated.get(name, []))
        for name, channel in channels.items()
    }
