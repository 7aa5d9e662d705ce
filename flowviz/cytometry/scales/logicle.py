"""Logicle and hyperlog: scales that are linear about zero, and defined by their inverses."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from flowviz.cytometry.scales.base import LN10, Floats, Scale, Signal, check_decades, floats, register
from flowviz.errors import FlowvizError

FEWEST_NEGATIVES = 25
USUAL_DECADES, MOST_DECADES = 4.5, 8.0
NARROWEST_WIDTH = 0.25  # narrower, and the bend at zero shows as a false valley
TABLE_STEPS_PER_UNIT = 128
TABLE_UNITS = 40  # arcsinh units, about 17 decades


@dataclass(frozen=True)
class TwoExponentials(Scale):
    """The inverse of `a·(exp(b·y) − 1) − c·(exp(−d·y) − 1)`, with y from `zero`, and mirrored there."""

    @property
    @abstractmethod
    def zero(self) -> float:
        """The position of the value 0, about which the scale is symmetric."""

    @cached_property
    @abstractmethod
    def terms(self) -> tuple[float, float, float, float]:
        """`a, b, c, d`."""

    def inverse(self, positions: ArrayLike) -> Floats:
        offsets = np.asarray(positions, np.float64) - self.zero
        return floats(np.copysign(self._value(np.abs(offsets)), offsets))

    def forward(self, values: ArrayLike) -> Floats:
        """It is nearly linear in an arcsinh, so a small table and one Newton step give all digits."""
        values = floats(values)
        size = np.abs(values)
        starts, slopes = self._table()
        steps = np.arcsinh(size / self._knee) * TABLE_STEPS_PER_UNIT
        whole = np.floor(np.fmin(steps, len(slopes) - 1))
        index = whole.astype(np.intp)
        offsets = starts.take(index) + slopes.take(index) * (steps - whole)
        with np.errstate(invalid="ignore", over="ignore"):
            exact = offsets - (self._value(offsets) - size) / self._slope(offsets)
        offsets = np.where(np.isfinite(exact), exact, offsets)
        return floats(np.copysign(offsets, values) + self.zero)

    def _value(self, offsets: Floats) -> Floats:
        a, b, c, d = self.terms
        return floats(a * np.expm1(b * offsets) - c * np.expm1(-d * offsets))

    def _slope(self, offsets: Floats) -> Floats:
        a, b, c, d = self.terms
        return floats(a * b * np.exp(b * offsets) + c * d * np.exp(-d * offsets))

    @property
    def _knee(self) -> float:
        a, b, c, d = self.terms
        return (a * b + c * d) / b

    @lru_cache(maxsize=64)  # noqa: B019 (equal scales are meant to share it)
    def _table(self) -> tuple[Floats, Floats]:
        a, b, _, _ = self.terms
        sizes = self._knee * np.sinh(np.arange(TABLE_UNITS * TABLE_STEPS_PER_UNIT + 1) / TABLE_STEPS_PER_UNIT)
        offsets = np.log1p(sizes / a) / b  # too high, and the curve is convex, so Newton cannot overshoot
        for _ in range(20):
            step = (self._value(offsets) - sizes) / self._slope(offsets)
            offsets -= step
            if np.abs(step).max() < 1e-12:
                break
        return offsets[:-1], np.diff(offsets)


def falling_rate(b: float, w: float) -> float:
    """The d that solves `2·log(d / b) + w·(d + b) = 0`, by Newton's method in log d."""
    d = b
    for _ in range(50):
        d *= math.exp(-(2 * math.log(d / b) + w * (d + b)) / (2 + w * d))
    return d


@register
@dataclass(frozen=True)
class Logicle(TwoExponentials):
    """Gating-ML 2.0's logicle.

    Args:
        top: T, the value that maps to 1.
        width: W, the decades that the nearly linear zone takes on each side of zero.
        decades: M, the length of the scale, in decades.
        extra_negative: A, further decades of negative values.
    """

    name, kind, title = "logicle", "logicle", "Logicle"
    settable = {"width": "Logicle width"}
    gating_ml = {"T": "top", "W": "width", "M": "decades", "A": "extra_negative"}

    top: float = 262144.0
    width: float = 0.5
    decades: float = USUAL_DECADES
    extra_negative: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_decades(self.name, self.top, self.decades, self.extra_negative)
        if not 0 <= self.width <= self.decades / 2:
            raise FlowvizError(
                f"The logicle width must be from 0 to {self.decades / 2:.3g}, not {self.width:g}."
            )

    @property
    def zero(self) -> float:
        return (self.width + self.extra_negative) / (self.decades + self.extra_negative)

    @classmethod
    def axis_parameters(cls) -> tuple[str, ...]:
        return ("width", "top", "decades")  # an axis shows more negative values by its range

    @classmethod
    def automatic(cls, signal: Signal) -> dict[str, float]:
        # A 24-bit range with quiet electronics needs more than the usual decades.
        needed = math.log10(signal.top / signal.noise) + 2 * NARROWEST_WIDTH
        decades = min(max(needed, USUAL_DECADES), MOST_DECADES)
        width = logicle_width(signal.noise, signal.top, decades)
        return {"top": signal.top, "width": width, "decades": decades}

    def wording(self) -> str:
        return f"logicle (T = {self.top:.10g}, W = {self.width:.2f}, M = {self.decades:.3g})"

    @cached_property
    def terms(self) -> tuple[float, float, float, float]:
        span = self.decades + self.extra_negative
        b, w = span * LN10, self.width / span
        d = falling_rate(b, w)
        ratio, y = (b / d) ** 2, 1 - self.zero  # that ratio leaves no curvature at zero
        a = self.top / (math.expm1(b * y) - ratio * math.expm1(-d * y))
        return a, b, a * ratio, d


@register
@dataclass(frozen=True)
class Hyperlog(Scale):
    """Gating-ML's hyperlog, with `Logicle`'s parameters.

    It is the inverse of `a·(exp(b·y) − 1) + c·y`, with y counted from zero.
    """

    name = kind = "hyperlog"
    gating_ml = Logicle.gating_ml

    top: float
    width: float
    decades: float
    extra_negative: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_decades(self.name, self.top, self.decades, self.extra_negative)
        if not 0 < self.width <= self.decades / 2:
            raise FlowvizError(
                f"The hyperlog width must be above 0 and at most {self.decades / 2:g}, not {self.width:g}."
            )

    def forward(self, values: ArrayLike) -> Floats:
        values = floats(values)
        a, b, c, zero = self._terms()
        size = np.minimum(np.abs(values), 1e200)
        offsets = np.minimum(np.log1p(size / a) / b, size / c)  # too high, so Newton cannot overshoot
        moving = np.ones(values.shape, bool)  # each event stops alone, whichever others are with it
        while moving.any():
            grown = a * np.expm1(b * offsets)
            step = (grown + c * offsets - size) / (b * (grown + a) + c)
            offsets = np.where(moving, offsets - step, offsets)
            moving &= step > 1e-10 * offsets
        return floats(np.copysign(offsets, values) + zero)

    def inverse(self, positions: ArrayLike) -> Floats:
        a, b, c, zero = self._terms()
        offsets = floats(positions) - zero
        return floats(np.copysign(a * np.expm1(b * np.abs(offsets)), offsets) + c * offsets)

    def _terms(self) -> tuple[float, float, float, float]:
        span = self.decades + self.extra_negative
        b, w, zero = span * LN10, self.width / span, (self.width + self.extra_negative) / span
        ratio = math.exp(b * w) / w
        a = self.top / (math.expm1(b * (1 - zero)) + ratio * (1 - zero))
        return a, b, a * ratio, zero


def negative_reach(values: Floats) -> float | None:
    """|r|, for r the 5th percentile of the negative `values`. None when one stray event would set it."""
    negative = values[values < 0]
    return -float(np.percentile(negative, 5)) if len(negative) >= FEWEST_NEGATIVES else None


def logicle_width(reach: float, top: float, decades: float = USUAL_DECADES) -> float:
    """The width `(M − log10(T / |r|)) / 2`, kept in range.

    Args:
        reach: |r|, how far below zero the linear zone should go.
        top: the scale's T.
        decades: the scale's M.
    """
    return min(max((decades - math.log10(top / reach)) / 2, 0.0), decades / 2)
