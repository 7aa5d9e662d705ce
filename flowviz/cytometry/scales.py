"""Axis scales: from a channel's values to positions along an axis, and back."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.errors import FlowvizError

Floats = NDArray[np.float64]

FEWEST_NEGATIVES = 25


class Scale(Hashable, Protocol):
    name: ClassVar[str]

    def forward(self, values: ArrayLike) -> Floats: ...

    def inverse(self, positions: ArrayLike) -> Floats: ...


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, np.float64)


@dataclass(frozen=True)
class Linear:
    name: ClassVar[str] = "linear"

    def forward(self, values: ArrayLike) -> Floats:
        return _floats(values)

    def inverse(self, positions: ArrayLike) -> Floats:
        return _floats(positions)


@dataclass(frozen=True)
class Log:
    """Decades. Zero and negative values fall far below any axis, where they pile up on its edge."""

    name: ClassVar[str] = "log"

    def forward(self, values: ArrayLike) -> Floats:
        return _floats(np.log10(np.maximum(_floats(values), 1e-37)))

    def inverse(self, positions: ArrayLike) -> Floats:
        return _floats(10 ** _floats(positions))


@dataclass(frozen=True)
class Arcsinh:
    name: ClassVar[str] = "arcsinh"
    cofactor: float

    def __post_init__(self) -> None:
        if not 0 < self.cofactor < math.inf:
            raise FlowvizError(f"The arcsinh cofactor must be above zero, not {self.cofactor:g}.")

    def forward(self, values: ArrayLike) -> Floats:
        return _floats(np.arcsinh(_floats(values) / self.cofactor))

    def inverse(self, positions: ArrayLike) -> Floats:
        return _floats(np.sinh(_floats(positions)) * self.cofactor)


TABLE_STEPS_PER_UNIT = 128
TABLE_UNITS = 40  # arcsinh units, about 17 decades


@dataclass(frozen=True)
class Logicle:
    """Gating-ML 2.0's logicle (T, W, M, A), on which `top` maps to 1."""

    name: ClassVar[str] = "logicle"
    top: float = 262144.0
    width: float = 0.5
    decades: float = 4.5
    extra_negative: float = 0.0

    def __post_init__(self) -> None:
        if not (0 < self.top < math.inf and 0 < self.decades < math.inf):
            raise FlowvizError(f"Logicle needs a top and decades above zero, not {self.top}, {self.decades}.")
        if not 0 <= self.width <= self.decades / 2:
            raise FlowvizError(
                f"The logicle width must be from 0 to {self.decades / 2:.3g}, not {self.width:g}."
            )

    @property
    def zero(self) -> float:
        """The position of the value 0, about which the scale is symmetric."""
        return (self.width + self.extra_negative) / (self.decades + self.extra_negative)

    def inverse(self, positions: ArrayLike) -> Floats:
        offsets = np.asarray(positions, np.float64) - self.zero
        return _floats(np.copysign(self._value(np.abs(offsets)), offsets))

    def forward(self, values: ArrayLike) -> Floats:
        """Logicle is nearly linear in an arcsinh, so a small table and one Newton step give all digits."""
        values = _floats(values)
        size = np.abs(values)
        starts, slopes = self._table()
        steps = np.arcsinh(size / self._knee) * TABLE_STEPS_PER_UNIT
        whole = np.floor(np.fmin(steps, len(slopes) - 1))
        index = whole.astype(np.intp)
        offsets = starts.take(index) + slopes.take(index) * (steps - whole)
        with np.errstate(invalid="ignore", over="ignore"):
            exact = offsets - (self._value(offsets) - size) / self._slope(offsets)
        offsets = np.where(np.isfinite(exact), exact, offsets)
        return _floats(np.copysign(offsets, values) + self.zero)

    @cached_property
    def _terms(self) -> tuple[float, float, float, float]:
        """`a, b, c, d` of `a·(exp(b·y) − 1) − c·(exp(−d·y) − 1)`, with y measured from zero."""
        span = self.decades + self.extra_negative
        b, w = span * math.log(10), self.width / span
        d = b
        for _ in range(50):  # Newton's method in log d, on 2·log(d / b) + w·(d + b) = 0
            d *= math.exp(-(2 * math.log(d / b) + w * (d + b)) / (2 + w * d))
        ratio, y = (b / d) ** 2, 1 - self.zero  # that ratio leaves no curvature at zero
        a = self.top / (math.expm1(b * y) - ratio * math.expm1(-d * y))
        return a, b, a * ratio, d

    def _value(self, offsets: Floats) -> Floats:
        a, b, c, d = self._terms
        return _floats(a * np.expm1(b * offsets) - c * np.expm1(-d * offsets))

    def _slope(self, offsets: Floats) -> Floats:
        a, b, c, d = self._terms
        return _floats(a * b * np.exp(b * offsets) + c * d * np.exp(-d * offsets))

    @property
    def _knee(self) -> float:
        a, b, c, d = self._terms
        return (a * b + c * d) / b

    @lru_cache(maxsize=64)  # noqa: B019 (equal scales are meant to share it)
    def _table(self) -> tuple[Floats, Floats]:
        a, b, _, _ = self._terms
        sizes = self._knee * np.sinh(np.arange(TABLE_UNITS * TABLE_STEPS_PER_UNIT + 1) / TABLE_STEPS_PER_UNIT)
        offsets = np.log1p(sizes / a) / b  # too high, and the curve is convex, so Newton cannot overshoot
        for _ in range(20):
            step = (self._value(offsets) - sizes) / self._slope(offsets)
            offsets -= step
            if np.abs(step).max() < 1e-12:
                break
        return offsets[:-1], np.diff(offsets)


def quick_forward(scale: Scale) -> Callable[[NDArray[np.float32]], NDArray[np.float32]]:
    """`scale.forward` to about six digits, and several times faster. What is not finite becomes NaN.

    A float's first 16 bits pick one of 128 straight pieces for each power of two.
    """
    if isinstance(scale, Linear):
        return lambda values: np.where(np.isfinite(values), values, np.float32(np.nan))
    intercepts, slopes = _pieces(scale)

    def forward(values: NDArray[np.float32]) -> NDArray[np.float32]:
        piece = (values.view(np.uint32) >> 16).astype(np.intp)
        return intercepts.take(piece) + slopes.take(piece) * values

    return forward


@lru_cache(maxsize=32)
def _pieces(scale: Scale) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    with np.errstate(all="ignore"):
        ends = (np.arange((1 << 16) + 1, dtype=np.uint32) << 16).view(np.float32).astype(np.float64)
        ends[np.abs(ends) < 1e-30] = 0  # subnormal numbers are slow, and as good as zero
        positions = scale.forward(ends)
        slopes = np.nan_to_num(np.diff(positions) / np.diff(ends), posinf=0, neginf=0)
        return (positions[:-1] - slopes * ends[:-1]).astype(np.float32), slopes.astype(np.float32)


def negative_reach(values: Floats) -> float | None:
    """|r|, for r the 5th percentile of the negative values. None when one stray event would set it."""
    negative = values[values < 0]
    return -float(np.percentile(negative, 5)) if len(negative) >= FEWEST_NEGATIVES else None


def logicle_width(reach: float, top: float, decades: float = 4.5) -> float:
    """The width whose linear zone takes in `reach`: `(M − log10(T / |r|)) / 2`, kept in range."""
    return min(max((decades - math.log10(top / reach)) / 2, 0.0), decades / 2)


SCALE_NAMES = (Linear.name, Log.name, Arcsinh.name, Logicle.name)
