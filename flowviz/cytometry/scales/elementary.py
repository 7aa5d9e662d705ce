"""The scales that have a closed form: linear, log and arcsinh."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from flowviz.cytometry.scales.base import LN10, Floats, Scale, Signal, check_decades, floats, register
from flowviz.errors import FlowvizError

MASS_COFACTOR = 5.0


@register
@dataclass(frozen=True)
class Linear(Scale):
    """The values themselves."""

    name, kind, title = "linear", "none", "Linear"
    spacing = "linear"

    def forward(self, values: ArrayLike) -> Floats:
        return floats(values)

    def inverse(self, positions: ArrayLike) -> Floats:
        return floats(positions)

    def standard(self) -> Scale:
        return Flin(1.0)


@register
@dataclass(frozen=True)
class Flin(Scale):
    """Gating-ML's flin: `-extra_negative` (A) maps to 0 and `top` (T) to 1."""

    name = kind = "flin"
    spacing = "linear"
    in_channel_units = ("top", "extra_negative")
    gating_ml = {"T": "top", "A": "extra_negative"}

    top: float
    extra_negative: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.top, self.top + self.extra_negative) <= 0:
            raise FlowvizError(
                f"The linear transform needs T and T + A above 0, not {self.top:g} + {self.extra_negative:g}."
            )

    def forward(self, values: ArrayLike) -> Floats:
        return (floats(values) + self.extra_negative) / (self.top + self.extra_negative)

    def inverse(self, positions: ArrayLike) -> Floats:
        return floats(positions) * (self.top + self.extra_negative) - self.extra_negative


@register
@dataclass(frozen=True)
class Log(Scale):
    """Gating-ML's flog: `top` (T) maps to 1, and 0 is `decades` (M) below it. By default it is log₁₀.

    Zero and negative values fall far below any axis, where they pile up on its edge.
    """

    name, kind, title = "log", "flog", "Log"
    spacing = "log"
    gating_ml = {"T": "top", "M": "decades"}

    top: float = 10.0
    decades: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_decades(self.name, self.top, self.decades)

    def forward(self, values: ArrayLike) -> Floats:
        return floats((np.log10(np.maximum(floats(values), 1e-37)) - self._bottom) / self.decades)

    def inverse(self, positions: ArrayLike) -> Floats:
        return floats(10 ** (floats(positions) * self.decades + self._bottom))

    @classmethod
    def axis_parameters(cls) -> tuple[str, ...]:
        return ()  # they would only shift and stretch the axis, as its range does

    @property
    def _bottom(self) -> float:
        return math.log10(self.top) - self.decades


@register
@dataclass(frozen=True)
class Arcsinh(Scale):
    """`arcsinh(value / cofactor)`."""

    name, kind, title = "arcsinh", "arcsinh", "Arcsinh"
    settable = {"cofactor": "Cofactor"}
    in_channel_units = ("cofactor",)

    cofactor: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cofactor <= 0:
            raise FlowvizError(f"The arcsinh cofactor must be above zero, not {self.cofactor:g}.")

    def forward(self, values: ArrayLike) -> Floats:
        return floats(np.arcsinh(floats(values) / self.cofactor))

    def inverse(self, positions: ArrayLike) -> Floats:
        return floats(np.sinh(floats(positions)) * self.cofactor)

    @classmethod
    def automatic(cls, signal: Signal) -> dict[str, float]:
        return {"cofactor": MASS_COFACTOR if signal.counts_ions else float(f"{signal.noise:.2g}")}

    def standard(self) -> Scale:
        return Fasinh(self.cofactor * math.sinh(1), 1 / LN10)


@register
@dataclass(frozen=True)
class Fasinh(Scale):
    """Gating-ML's fasinh: `decades` (M) from zero up to `top` (T), and `extra_negative` (A) more below."""

    name = kind = "fasinh"
    gating_ml = {"T": "top", "M": "decades", "A": "extra_negative"}

    top: float
    decades: float
    extra_negative: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_decades(self.name, self.top, self.decades, self.extra_negative)
        if self.extra_negative < 0:
            raise FlowvizError(f"The arcsinh transform needs A of 0 or more, not {self.extra_negative:g}.")

    def forward(self, values: ArrayLike) -> Floats:
        decades = np.arcsinh(floats(values) / self._cofactor) / LN10
        return floats((decades + self.extra_negative) / (self.decades + self.extra_negative))

    def inverse(self, positions: ArrayLike) -> Floats:
        decades = floats(positions) * (self.decades + self.extra_negative) - self.extra_negative
        return floats(np.sinh(decades * LN10) * self._cofactor)

    @property
    def _cofactor(self) -> float:
        return self.top / math.sinh(self.decades * LN10)
