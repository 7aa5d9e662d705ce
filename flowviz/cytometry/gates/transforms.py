"""The coordinates that gates are drawn in: the axis scales, and Gating-ML 2.0's transforms."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.cytometry.gates.checks import check_finite
from flowviz.cytometry.scales import Arcsinh, Linear, Log, Logicle, Scale
from flowviz.errors import FlowvizError

Column = NDArray[np.float64]

LN10 = math.log(10)
MAX_DECADES = 100


def _doubles(values: ArrayLike) -> Column:
    return np.asarray(values, np.float64)


def _check_range(kind: str, top: float, decades: float, extra_negative: float = 0, width: float = 0) -> None:
    check_finite([top, decades, extra_negative, width], f"Each parameter of the {kind} transform")
    span = decades + extra_negative
    if not (top > 0 and width >= 0 and 1e-6 < decades < MAX_DECADES and 1e-6 < span < MAX_DECADES):
        raise FlowvizError(
            f"The {kind} transform needs T above 0, W not below 0, and M and M + A from 0 to {MAX_DECADES}, "
            f"not T = {top:g}, W = {width:g}, M = {decades:g}, A = {extra_negative:g}."
        )


@dataclass(frozen=True)
class Untransformed:
    kind: Literal["none"] = "none"

    def forward(self, values: ArrayLike) -> Column:
        return _doubles(values)

    def inverse(self, positions: ArrayLike) -> Column:
        return _doubles(positions)


@dataclass(frozen=True)
class LinearTransform:
    """Gating-ML's flin (T, A): `-extra_negative` maps to 0 and `top` to 1."""

    top: float
    extra_negative: float = 0.0
    kind: Literal["flin"] = "flin"

    def __post_init__(self) -> None:
        check_finite([self.top, self.extra_negative], "Each parameter of the linear transform")
        if min(self.top, self.top + self.extra_negative) <= 0:
            raise FlowvizError(
                f"The linear transform needs T and T + A above 0, not {self.top:g} + {self.extra_negative:g}."
            )

    def forward(self, values: ArrayLike) -> Column:
        return (_doubles(values) + self.extra_negative) / (self.top + self.extra_negative)

    def inverse(self, positions: ArrayLike) -> Column:
        return _doubles(positions) * (self.top + self.extra_negative) - self.extra_negative


@dataclass(frozen=True)
class LogTransform:
    """Gating-ML's flog (T, M), by default plain decades. As on the axis, zero and below are far down."""

    top: float = 10.0
    decades: float = 1.0
    kind: Literal["flog"] = "flog"

    def __post_init__(self) -> None:
        _check_range("log", self.top, self.decades)

    def forward(self, values: ArrayLike) -> Column:
        return _doubles((Log().forward(_doubles(values)) - self._bottom) / self.decades)

    def inverse(self, positions: ArrayLike) -> Column:
        return _doubles(Log().inverse(_doubles(positions) * self.decades + self._bottom))

    @property
    def _bottom(self) -> float:
        return math.log10(self.top) - self.decades


@dataclass(frozen=True)
class FasinhTransform:
    """Gating-ML's fasinh (T, M, A)."""

    top: float
    decades: float
    extra_negative: float = 0.0
    kind: Literal["fasinh"] = "fasinh"

    def __post_init__(self) -> None:
        _check_range("arcsinh", self.top, self.decades, self.extra_negative)
        if self.extra_negative < 0:
            raise FlowvizError(f"The arcsinh transform needs A of 0 or more, not {self.extra_negative:g}.")

    def forward(self, values: ArrayLike) -> Column:
        decades = self._scale.forward(_doubles(values)) / LN10
        return _doubles((decades + self.extra_negative) / (self.decades + self.extra_negative))

    def inverse(self, positions: ArrayLike) -> Column:
        decades = _doubles(positions) * (self.decades + self.extra_negative) - self.extra_negative
        return _doubles(self._scale.inverse(decades * LN10))

    @property
    def _scale(self) -> Arcsinh:
        return Arcsinh(self.top / math.sinh(self.decades * LN10))


@dataclass(frozen=True)
class ArcsinhTransform:
    """`arcsinh(value / cofactor)`."""

    cofactor: float
    kind: Literal["arcsinh"] = "arcsinh"

    def __post_init__(self) -> None:
        check_finite([self.cofactor], "The arcsinh cofactor")
        Arcsinh(self.cofactor)

    def forward(self, values: ArrayLike) -> Column:
        return _doubles(Arcsinh(self.cofactor).forward(_doubles(values)))

    def inverse(self, positions: ArrayLike) -> Column:
        return _doubles(Arcsinh(self.cofactor).inverse(_doubles(positions)))

    def as_fasinh(self) -> FasinhTransform:
        return FasinhTransform(self.cofactor * math.sinh(1), 1 / LN10)


@dataclass(frozen=True)
class LogicleTransform:
    """Gating-ML's logicle (T, W, M, A)."""

    top: float = 262144.0
    width: float = 0.5
    decades: float = 4.5
    extra_negative: float = 0.0
    kind: Literal["logicle"] = "logicle"

    def __post_init__(self) -> None:
        _check_range("logicle", self.top, self.decades, self.extra_negative, self.width)
        self._scale()

    def forward(self, values: ArrayLike) -> Column:
        return _doubles(self._scale().forward(_doubles(values)))

    def inverse(self, positions: ArrayLike) -> Column:
        return _doubles(self._scale().inverse(positions))

    def _scale(self) -> Logicle:
        return Logicle(self.top, self.width, self.decades, self.extra_negative)


@dataclass(frozen=True)
class HyperlogTransform:
    """Gating-ML's hyperlog (T, W, M, A): the inverse of `a·(exp(b·y) − 1) + c·y`, y counted from zero."""

    top: float
    width: float
    decades: float
    extra_negative: float = 0.0
    kind: Literal["hyperlog"] = "hyperlog"

    def __post_init__(self) -> None:
        _check_range("hyperlog", self.top, self.decades, self.extra_negative, self.width)
        if not 0 < self.width <= self.decades / 2:
            raise FlowvizError(
                f"The hyperlog width must be above 0 and at most {self.decades / 2:g}, not {self.width:g}."
            )

    def forward(self, values: ArrayLike) -> Column:
        values = _doubles(values)
        a, b, c, zero = self._terms()
        size = np.minimum(np.abs(values), 1e200)
        offsets = np.minimum(np.log1p(size / a) / b, size / c)  # too high, so Newton cannot overshoot
        moving = np.ones(values.shape, bool)  # each event stops alone, whichever others are with it
        while moving.any():
            grown = a * np.expm1(b * offsets)
            step = (grown + c * offsets - size) / (b * (grown + a) + c)
            offsets = np.where(moving, offsets - step, offsets)
            moving &= step > 1e-10 * offsets
        return _doubles(np.copysign(offsets, values) + zero)

    def inverse(self, positions: ArrayLike) -> Column:
        a, b, c, zero = self._terms()
        offsets = _doubles(positions) - zero
        return _doubles(np.copysign(a * np.expm1(b * np.abs(offsets)), offsets) + c * offsets)

    def _terms(self) -> tuple[float, float, float, float]:
        span = self.decades + self.extra_negative
        b, w, zero = span * LN10, self.width / span, (self.width + self.extra_negative) / span
        ratio = math.exp(b * w) / w
        a = self.top / (math.expm1(b * (1 - zero)) + ratio * (1 - zero))
        return a, b, a * ratio, zero


Transform = (
    Untransformed
    | LinearTransform
    | LogTransform
    | ArcsinhTransform
    | FasinhTransform
    | LogicleTransform
    | HyperlogTransform
)


def transform_of(scale: Scale) -> Transform:
    """The transform whose coordinates are this axis scale's positions."""
    match scale:
        case Linear():
            return Untransformed()
        case Log():
            return LogTransform()
        case Arcsinh():
            return ArcsinhTransform(scale.cofactor)
        case Logicle():
            return LogicleTransform(scale.top, scale.width, scale.decades, scale.extra_negative)
    raise FlowvizError(f"Gates cannot be drawn on the scale {scale!r}. Use linear, log, arcsinh or logicle.")
