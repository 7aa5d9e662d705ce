"""FlowJo's biexponential scale."""

import math
from dataclasses import dataclass
from functools import cached_property

from flowviz.cytometry.scales.base import LN10, Signal, check_decades, register
from flowviz.cytometry.scales.logicle import Logicle, TwoExponentials, falling_rate
from flowviz.errors import FlowvizError

STEPS = 4096  # in FlowJo's table
USUAL_TOP, USUAL_DECADES = 262144.0, 4.418539922


@register
@dataclass(frozen=True)
class Biexponential(TwoExponentials):
    """The curve through FlowJo's table, whose first entry is at 0 and whose last is at 1.

    It is built as a logicle is, but zero falls on a whole step of the table, and the exponentials advance by
    1/4097 of the scale at each of its 4,096 steps. FlowJo stops at the table's ends. The curve goes on, so a
    gate from FlowJo carries a clamp.

    Args:
        top: About the value at the top of the scale.
        width_basis: −1 or lower. The lower it is, the more values are pressed together around zero.
        positive_decades: The length of the scale without its extra negative decades.
        negative_decades: Further decades of negative values.
    """

    name, kind, title = "biexponential", "biex", "Biex"  # as FlowJo's menu calls it
    settable = {
        "width_basis": "Width basis",
        "positive_decades": "Pos. decades",
        "negative_decades": "Neg. decades",
    }

    top: float = USUAL_TOP
    width_basis: float = -10.0
    positive_decades: float = USUAL_DECADES
    negative_decades: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_decades(self.name, self.top, self.positive_decades, self.negative_decades)
        if not (self.width_basis <= -1 and self._half_width < self.positive_decades):
            raise FlowvizError(
                f"The width basis must be −1 or lower, and fit the decades, not {self.width_basis:g}."
            )
        if self.negative_decades < 0:
            raise FlowvizError(
                f"The extra negative decades must be 0 or more, not {self.negative_decades:g}."
            )

    @classmethod
    def automatic(cls, signal: Signal) -> dict[str, float]:
        decades = max(USUAL_DECADES + math.log10(signal.top / USUAL_TOP), 2.0)
        # The zone around zero holds values up to about the width basis times this.
        unit = signal.top / 10**decades
        widest = min(1000, 10 ** (decades / 2))  # a wider zone would push the top off the scale
        basis = float(f"{min(max(signal.noise / unit, 1), widest):.2g}")
        return {"top": signal.top, "width_basis": -basis, "positive_decades": round(decades, 2)}

    @property
    def zero(self) -> float:
        share = (self.negative_decades + self._half_width) / (self.negative_decades + self.positive_decades)
        return min(int(share * STEPS), STEPS // 2) / STEPS

    @cached_property
    def terms(self) -> tuple[float, float, float, float]:
        b, w, pace = self._span * LN10, self._half_width / self._span, STEPS / (STEPS + 1)
        d, unit, at_zero = falling_rate(b, w), self.top / 10**self._span, self.zero * pace
        meeting = w + (self.negative_decades + self._half_width) / self._span  # where the two are equal
        return (
            unit * math.exp(b * at_zero),
            b * pace,
            unit * math.exp((b + d) * meeting - d * at_zero),
            d * pace,
        )

    @property
    def nearest_logicle(self) -> Logicle:
        """One on which a line that is straight on this scale is very nearly straight."""
        decades = max(self._span * (1 - self.zero) + self._half_width, 2 * self._half_width)
        return Logicle(float(self.inverse((STEPS + 1) / STEPS)), self._half_width, decades)

    @property
    def _half_width(self) -> float:
        return math.log10(-self.width_basis) / 2

    @property
    def _span(self) -> float:
        """The decades that the whole scale covers, once zero has been moved onto a step."""
        below = self.negative_decades + self._half_width
        return below / self.zero if self.zero else self.positive_decades - self._half_width
