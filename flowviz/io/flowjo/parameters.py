"""From FlowJo's name for a parameter of one sample to our channel, compensation and axis."""

from collections.abc import Mapping
from contextlib import suppress
from xml.etree.ElementTree import Element

from flowviz.cytometry.channel import names_time
from flowviz.cytometry.gates import Dimension
from flowviz.cytometry.gates.dimensions import is_clock
from flowviz.errors import FlowvizError
from flowviz.io.fcs_text import number
from flowviz.io.flowjo.axes import DisplayAxis, read_axis
from flowviz.io.flowjo.matrices import SampleMatrix, flowjo_name, read_matrix
from flowviz.io.gatingml.elements import children, optional
from flowviz.io.limits import MAX_CHANNELS


def channel_gain(keywords: Mapping[str, str], position: int) -> float:
    """The $PnG that we divide the stored values of a channel by, counted from 1. FlowJo does not."""
    gain = number(keywords.get(f"$P{position}G", "")) or 1.0
    is_log = number(keywords.get(f"$P{position}E", "").partition(",")[0])
    return gain if 1e-30 < gain < 1e30 and not is_log else 1.0


class Parameters:
    """The parameters of the <Sample> `element`, which has these `keywords`."""

    def __init__(self, element: Element, keywords: Mapping[str, str]) -> None:
        self._keywords = keywords
        count = int(min(number(keywords.get("$PAR", "")) or 0, MAX_CHANNELS))
        self._derived = {each.get("name") for each in element.iterfind("DerivedParameters/*")}
        names = {keywords.get(f"$P{n}N", ""): n for n in range(1, count + 1)}
        self._positions = {name: n for name, n in names.items() if name and name not in self._derived}
        self.labels = {name: keywords.get(f"$P{n}S", "") for name, n in self._positions.items()}
        self._recorded = {spelled(name): name for spelled in (flowjo_name, str) for name in self._positions}
        matrices = children(element, "spilloverMatrix")
        self.compensation = read_matrix(matrices[0], self._recorded) if matrices else SampleMatrix()
        self._scales = {
            optional(parameter, "name"): scale
            for scale in element.iterfind("Transformations/*")
            for parameter in scale
        }

    def dimension(self, name: str) -> Dimension:
        """What the parameter `name` measures, untransformed."""
        matrix, channel = self.compensation.matrix, self._recorded.get(name.strip())
        if channel is None and name in self.compensation.channels:
            if self.compensation.refusal:
                raise FlowvizError(self.compensation.refusal)
            return Dimension(self.compensation.channels[name])
        if channel is None and name in self._derived:
            raise FlowvizError(f"It is on “{name:.60}”, a derived parameter that only FlowJo works out.")
        if channel is None and self._recorded:
            raise FlowvizError(f"It is on “{name:.60}”, which neither the file nor its matrix has.")
        channel = channel or name
        is_raw = matrix is not None and not matrix.dyes and channel in matrix.detectors
        return Dimension(channel, "none" if is_raw else "file", in_seconds=is_clock(channel))

    def axis(self, name: str) -> DisplayAxis:
        """How the parameter `name` is displayed."""
        channel = str(self.dimension(name).channel)
        scale = self._scales.get(name, self._scales.get(flowjo_name(channel)))
        if scale is None:
            raise FlowvizError(f"The workspace gives no scale for “{name:.60}”.")
        return read_axis(scale, self._tick if names_time(channel) else None, self._gain(channel))

    def unit(self, name: str) -> float:
        """As `DisplayAxis.unit`, for a parameter whose scale is not known."""
        channel = str(self.dimension(name).channel)
        return self._gain(channel) / (self._tick if names_time(channel) else 1.0)

    def axes(self) -> dict[str, DisplayAxis]:
        """By our channel names. A compensated channel has its compensated parameter's."""
        found = {}
        made = self.compensation.channels
        raw = (flowjo_name(name) for name in self._positions if name not in made.values())
        for name in (*raw, *made):
            with suppress(FlowvizError):  # its axis is then automatic
                found[str(self.dimension(name).channel)] = self.axis(name)
        return found

    @property
    def _tick(self) -> float:
        step = number(self._keywords.get("$TIMESTEP", "")) or 1.0
        return step if 1e-30 < step < 1e30 else 1.0

    def _gain(self, channel: str) -> float:
        if names_time(channel):
            return self._tick if is_clock(channel) else 1.0
        return 1 / channel_gain(self._keywords, self._positions.get(channel, 0))
