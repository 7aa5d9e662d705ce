"""How FlowJo displays one parameter: its scale, the axis's two ends, and the bins between them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from xml.etree.ElementTree import Element

from flowviz.cytometry.gates import Bins
from flowviz.cytometry.gates.checks import check_finite
from flowviz.cytometry.gates.dimensions import Limits
from flowviz.cytometry.scales import Biexponential, Fasinh, Hyperlog, Linear, Log, Logicle, Scale
from flowviz.cytometry.scales.base import MAX_DECADES
from flowviz.errors import FlowvizError
from flowviz.io.gatingml.elements import number, tag

DISPLAY_SIZE = 256  # an ellipse's coordinates run from 0 to this along each axis

# The parameters of each scale, by attribute. Linear and log scales are given by their ends.
ATTRIBUTES: dict[type[Scale], dict[str, str]] = {
    Biexponential: {
        "maxRange": "top",
        "neg": "negative_decades",
        "width": "width_basis",
        "pos": "positive_decades",
    },
    **{scale: dict(scale.gating_ml) for scale in (Logicle, Fasinh, Hyperlog)},
}


@dataclass(frozen=True)
class DisplayAxis:
    scale: Scale
    low: float = 0.0  # positions along the scale
    high: float = 1.0
    unit: float = 1.0  # what FlowJo's values are multiplied by to give ours

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The values at the two ends."""
        low, high = self.scale.inverse([self.low, self.high]).tolist()
        return low, high

    def bins(self, resolution: int) -> Bins:
        """Linear and log axes round to the nearest bin, and the others round down."""
        width = (self.high - self.low) / resolution
        if isinstance(self.scale, Linear | Log):
            return Bins(self.low - width / 2, width, resolution)
        # The last entry of the biexponential's table is a bin by itself.
        return Bins(self.low, width, resolution + isinstance(self.scale, Biexponential))

    def opened(self, limits: Limits) -> Limits:
        """A range's `limits`, open where they take in the events that FlowJo piles on an end of the axis."""
        (low, high), (bottom, top) = limits, self.ends
        holds_bottom = low is not None and low <= bottom and (high is None or high > bottom)
        holds_top = high is not None and high >= top and (low is None or low < top)
        return None if holds_bottom else low, None if holds_top and self.scale == Linear() else high


def read_axis(element: Element, tick: float | None, gain: float) -> DisplayAxis:
    """The axis that one child of <Transformations> describes.

    Args:
        element: The child.
        tick: For time, the seconds in a tick by $TIMESTEP. None for any other channel.
        gain: What the channel's stored values are multiplied by to give ours.
    """
    return _axis(tag(element), tuple(element.items()), tick, gain)


@lru_cache(maxsize=1024)  # most channels of most samples have the same few
def _axis(kind: str, attributes: tuple[tuple[str, str], ...], tick: float | None, gain: float) -> DisplayAxis:
    given = {key.rpartition("}")[2]: value for key, value in attributes}

    def value(name: str) -> float:
        check_finite([found := number(given.get(name))], f"The {name} of a scale")
        return found

    if kind == "linear":
        # On time, a gain of 1 means that FlowJo has applied $TIMESTEP itself.
        stated = value("gain") if "gain" in given else 1.0
        unit = gain / (tick if tick and stated == 1 else stated or 1.0)
        low, high = value("minRange") * unit, value("maxRange") * unit
        if not (unit > 0 and low < high):
            raise FlowvizError("Its linear scale does not run upwards.")
        return DisplayAxis(Linear(), low, high, unit)
    scale: Scale
    if kind == "log":
        scale = Log(value("offset") * 10 ** min(value("decades"), MAX_DECADES), value("decades"))
    elif chosen := next((each for each in ATTRIBUTES if each.kind == kind), None):
        scale = chosen(**{name: value(key) for key, name in ATTRIBUTES[chosen].items()})
    else:
        raise FlowvizError(f"It is on FlowJo's {kind!r:.40} scale, whose formula is not published.")
    unit = gain / (tick or 1.0)
    return DisplayAxis(scale.stretched(unit), unit=unit)
