"""Linear axes that lie far from zero, as Unix times do.

Positions are kept in single precision, in which 1,700,000,000 and 1,700,000,060 are one number. Such an
axis therefore counts from a round origin, which its title names. Gates keep the values themselves.
"""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from flowviz.analysis.settings import Interval
from flowviz.cytometry.scales import Floats, Linear, Scale
from flowviz.cytometry.scales.base import floats
from flowviz.cytometry.ticks import Ticks

FAR = 1000  # times its own length from zero; beyond it, single precision would show as a lattice


@dataclass(frozen=True)
class LinearFrom(Linear):
    """`value - origin`."""

    origin: float

    def forward(self, values: ArrayLike) -> Floats:
        return floats(floats(values) - self.origin)

    def inverse(self, positions: ArrayLike) -> Floats:
        return floats(floats(positions) + self.origin)

    @classmethod
    def axis_parameters(cls) -> tuple[str, ...]:
        return ()  # the origin follows from the axis's range

    def ticks(self, low: float, high: float, factor: float = 1.0) -> Ticks:
        return Linear().ticks(low, high, factor)

    def titled(self, title: str, factor: float) -> str:
        """The axis's title, as in "Time − 1,700,000,000"."""
        return f"{title} {'−' if self.origin > 0 else '+'} {abs(self.origin * factor):,.15g}"


def brought_near(scale: Scale, bounds: Interval) -> tuple[Scale, Interval]:
    """The scale and bounds, counted from an origin near them if they are linear and far from zero."""
    low, high = bounds
    if scale != Linear() or not 1e-12 * abs(low) < high - low < abs(low) / FAR:
        return scale, bounds
    origin = round(low, -math.ceil(math.log10(high - low)))
    return LinearFrom(origin), (low - origin, high - origin)


def scale_for_gates(scale: Scale) -> Scale:
    """The scale in which a gate that is drawn on `scale` is kept."""
    return Linear() if isinstance(scale, LinearFrom) else scale
